"""The six methods on one distribution, and their encoders as α falls.

Each solution is checked against the loss as `Compression` computes it, independently of the solver.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import rel_entr, softmax

import gsib
from common.job import Row, save_table, seed_for, start
from gsib.distributions.checks import FloatArray

METHODS = {1.0: ("IB", "SIB"), 0.5: ("GIB", "GSIB"), 0.0: ("DIB", "DSIB")}
DIFFERENCE_STEP = 1e-4
DIRECTION_COUNT = 4


@dataclass(frozen=True)
class Problem:
    p: FloatArray
    cluster_count: int
    seed: int

    def trace_curve(self, symmetric: bool, alpha: float, betas: FloatArray) -> pd.DataFrame:
        """Return the curve, with each point's encoders as a list."""
        trace = gsib.symmetric_information_curve if symmetric else gsib.information_curve
        curve = trace(self.p, betas, alpha, self.cluster_count, self.seed)
        return curve.assign(encoders=curve.filter(like="encoder").to_numpy().tolist())

    def compute_loss(self, encoders: list[FloatArray], alpha: float, beta: float) -> float:
        if len(encoders) == 2:
            return gsib.Compression(self.p, *encoders).value(gsib.gsib_loss(alpha, beta))
        return gsib.Compression(self.p, encoders[0], np.zeros(len(self.p), int)).value(
            gsib.gib_loss(alpha, beta)
        )

    def compute_logits(self, encoders: list[FloatArray], beta: float) -> list[FloatArray]:
        """Return ln p(t) − β KL for each side: the bracket of Eq. 4, 9–10, 15 and 17."""
        joints = [self.p] if len(encoders) == 1 else [self.p @ encoders[1], self.p.T @ encoders[0]]
        logits = []
        for joint, q in zip(joints, encoders, strict=True):
            prior = joint.sum(axis=1) @ q
            rows = joint / joint.sum(axis=1, keepdims=True)
            divergence = rel_entr(rows[:, None], q.T @ joint / prior[:, None]).sum(axis=2)
            logits.append(np.log(prior) - beta * divergence)
        return logits

    def compute_residual(self, encoders: list[FloatArray], alpha: float, beta: float) -> float:
        """Return the largest change to a probability under the paper's update at `alpha`."""
        updates = (
            softmax(side_logits / alpha, axis=1)
            if alpha
            else np.eye(side_logits.shape[1])[side_logits.argmax(1)]
            for side_logits in self.compute_logits(encoders, beta)
        )
        return max(
            abs(updated_encoder - q).max()
            for updated_encoder, q in zip(updates, encoders, strict=True)
        )

    def compute_max_slope(self, encoders: list[FloatArray], alpha: float, beta: float) -> float:
        """Return the largest of `DIRECTION_COUNT` central differences in random directions."""
        rng = np.random.default_rng(self.seed)
        slopes = []
        for _ in range(DIRECTION_COUNT):
            directions = [rng.standard_normal(q.shape) for q in encoders]
            losses = []
            for step in (DIFFERENCE_STEP, -DIFFERENCE_STEP):
                perturbed_encoders = [
                    q * np.exp(step * direction)
                    for q, direction in zip(encoders, directions, strict=True)
                ]
                losses.append(
                    self.compute_loss(
                        [q / q.sum(axis=1, keepdims=True) for q in perturbed_encoders], alpha, beta
                    )
                )
            slopes.append(abs(losses[0] - losses[1]) / (2 * DIFFERENCE_STEP))
        return max(slopes)

    def compute_ib_loss(self, encoders: list[FloatArray], beta: float) -> float:
        """Return Eq. 2 or 6, from mutual informations alone."""
        marginals = zip(encoders, (self.p.sum(axis=1), self.p.sum(axis=0)), strict=False)
        cost = sum(gsib.mutual_information(q * marginal[:, None]) for q, marginal in marginals)
        joint = encoders[0].T @ self.p
        return cost - beta * gsib.mutual_information(joint @ encoders[1] if encoders[1:] else joint)


def trace_all_methods(problem: Problem, betas: FloatArray) -> Iterator[Row]:
    for symmetric, (alpha, names) in product((False, True), METHODS.items()):
        curve = problem.trace_curve(symmetric, alpha, betas)
        for point in curve.itertuples():
            row = {"method": names[symmetric], "symmetric": symmetric, "alpha": alpha}
            row |= {name: getattr(point, name) for name in curve.columns[:5]}
            row["residual"] = problem.compute_residual(point.encoders, alpha, point.beta)
            row |= {"slope": np.nan, "slope_nearby": np.nan}
            if alpha and point.loss < 0:
                smoothed_encoders = [0.9 * q + 0.1 / q.shape[1] for q in point.encoders]
                row["slope"] = problem.compute_max_slope(point.encoders, alpha, point.beta)
                row["slope_nearby"] = problem.compute_max_slope(
                    smoothed_encoders, alpha, point.beta
                )
            yield row


def sweep_alpha(
    problem: Problem, beta: float, alphas: list[float]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the solutions for descending α, and the cells of GSIB's encoder of X at each."""
    rows = []
    cells = []
    for symmetric in (False, True):
        deterministic_loss = problem.trace_curve(symmetric, 0, np.array([beta])).loss[0]
        for alpha in sorted({1, *alphas}, reverse=True):
            point = problem.trace_curve(symmetric, alpha, np.array([beta])).iloc[0]
            rows.append(
                {
                    "symmetric": symmetric,
                    "alpha": alpha,
                    "beta": beta,
                    "loss": point.loss,
                    "noise": max(point.entropy - point.complexity, 0),
                    "from_rule": problem.compute_residual(point.encoders, 0, beta),
                    "from_deterministic_loss": abs(point.loss - deterministic_loss),
                    "from_plain_loss": abs(
                        point.loss - problem.compute_ib_loss(point.encoders, beta)
                    ),
                }
            )
            if symmetric:
                q = point.encoder_x
                q = q[:, np.lexsort((np.arange(len(q)) @ q, q.argmax(axis=0)))]
                cells += [(alpha, x, t, probability) for (x, t), probability in np.ndenumerate(q)]
    encoder_cells = pd.DataFrame(cells, columns=["alpha", "symbol", "cluster", "probability"])
    return pd.DataFrame(rows), encoder_cells.round({"probability": 4})


if __name__ == "__main__":
    job = start()
    settings = job.params.planes
    seed = seed_for(job.params.seed, study="planes")
    family = gsib.families.FAMILIES[settings["family"]]
    source = family(settings["size"], strength=settings["strength"], seed=seed)
    order = np.ix_(source.positions_x.argsort(), source.positions_y.argsort())
    problem = Problem(source.joint.p.toarray()[order], settings["clusters"], seed)
    betas = np.geomspace(1, settings["max_beta"], settings["points"])
    save_table(pd.DataFrame(trace_all_methods(problem, betas)), job.output.planes)
    solutions, encoders = sweep_alpha(problem, **job.params.hardening)
    save_table(solutions, job.output.hardening)
    save_table(encoders, job.output.hardening_encoders)
