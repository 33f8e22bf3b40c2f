"""The three mutual informations by which a fit is scored."""

from typing import NamedTuple

from gsib.distributions.checks import FloatArray
from gsib.distributions.joint import Joint, Matrix, to_dense
from gsib.information.entropy import compute_entropy


class Relevances(NamedTuple):
    """I(Tx;Ty), I(Tx;Y) and I(Ty;X), in nats."""

    tx_ty: float
    tx_y: float
    ty_x: float

    def get_objective(self, method: str) -> float:
        """Return the information that `method` maximises at β = ∞, before bias correction."""
        return self.tx_ty if method == "simultaneous" else self.tx_y + self.ty_x


def compute_relevances(joint: Joint, encoder_x: Matrix, encoder_y: Matrix) -> Relevances:
    """Score encoder matrices without `gsib.Compression`, whose set-up is as slow as a fit."""
    encoder_x, encoder_y = to_dense(encoder_x), to_dense(encoder_y)
    x_ty = joint.multiply_matrix(encoder_y)
    y_tx = joint.multiply_transposed(encoder_x)
    return Relevances(*map(_compute_information, (encoder_x.T @ x_ty, y_tx, x_ty)))


def _compute_information(p: FloatArray) -> float:
    return compute_entropy(p.sum(axis=0)) + compute_entropy(p.sum(axis=1)) - compute_entropy(p)
