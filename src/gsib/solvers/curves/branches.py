"""One branch of bottleneck solutions, tracked to rounding error as β changes.

Fixed-point iteration is arbitrarily slow near a bifurcation, so a branch is corrected by
Newton's method. `bifurcations.py` defines F, Z and g.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gsib.distributions.checks import FloatArray, IntArray
from gsib.information.entropy import compute_row_entropies
from gsib.progress import report_iteration
from gsib.solvers.arithmetic import LOG_FLOOR

DUPLICATE_TOLERANCE = 1e-5  # on β times the squared Hellinger distance between two decoders
MAX_NEWTON_STEPS = 300
MAX_CG_STEPS = 300
MAX_BACKTRACKING_STEPS = 12
MAX_SQUAREM_CYCLES = 60


class Channel(NamedTuple):
    p_x: FloatArray
    rows: FloatArray  # p(y|x)


class Branch:
    """Masses w(t) and decoders r(y|t) at one β, and derived quantities. Rows are clusters."""

    def __init__(
        self, channel: Channel, beta: float, mass: FloatArray, decoder: FloatArray
    ) -> None:
        self.channel = channel
        self.beta = beta
        self.mass = mass
        self.decoder = decoder
        self.log_decoder = _compute_log(decoder)
        scores = _compute_log(mass)[:, None] + beta * self.log_decoder @ channel.rows.T
        self.encoder, self.log_z = _compute_softmax(scores, axis=0)  # ln Z(x) − β H(Y|x)
        self.p_tx = self.encoder * channel.p_x
        self.joint = self.p_tx @ channel.rows
        self.objective = -channel.p_x @ self.log_z
        self.rounding_error = 1e-14 * (beta + abs(self.objective))

    @cached_property
    def residual(self) -> float:
        """The largest violation of the self-consistent equations, relative to a cluster's mass."""
        return float(np.abs(self.joint / self.mass[:, None] - self.decoder).sum(axis=1).max())

    @property
    def log_likelihoods(self) -> FloatArray:
        """ln Z(x), which is low for symbols that no cluster fits."""
        return self.log_z + self.beta * compute_row_entropies(self.channel.rows)

    @cached_property
    def top_eigenpairs(self) -> tuple[FloatArray, FloatArray]:
        """For each cluster the top eigenvalue λ of Cov[p(y|x)/√r(y|t) | t], and its direction."""
        p_x_given_t = normalize_rows(self.p_tx)
        centre = p_x_given_t @ self.channel.rows
        # A decoder that has reached a face of the simplex can only split within that face.
        root = np.sqrt(centre) * (centre > 1e-11)
        deviations = (self.channel.rows - centre[:, None]) * (root / (centre + LOG_FLOOR))[:, None]
        deviations *= np.sqrt(p_x_given_t)[:, :, None]
        if deviations.shape[1] < deviations.shape[2]:
            eigenvalues, eigenvectors = np.linalg.eigh(deviations @ deviations.mT)
            directions = np.einsum("tx,txy->ty", eigenvectors[:, :, -1], deviations)
            norms = np.linalg.norm(directions, axis=1)[:, None] + LOG_FLOOR
            return eigenvalues[:, -1], directions / norms * root
        eigenvalues, eigenvectors = np.linalg.eigh(deviations.mT @ deviations)
        return eigenvalues[:, -1], eigenvectors[:, :, -1] * root

    @property
    def eigenvalues(self) -> FloatArray:
        return self.top_eigenpairs[0]

    @property
    def is_unstable(self) -> bool:
        return bool(self.beta * self.eigenvalues.max() > 1 + 1e-9)

    @property
    def is_fully_resolved(self) -> bool:
        """Whether every symbol has its own cluster, so that no bifurcation remains."""
        is_hard = bool(self.encoder.max(axis=1).min() > 0.999)
        return is_hard and len(self.mass) == len(self.channel.rows)

    def compute_distance(self, other: Branch) -> float:
        """Return the largest distance of a decoder from all of `other`'s, in units of β^−½."""
        distances = _compute_hellinger_distances(self.decoder, other.decoder)
        return float(np.sqrt(self.beta * distances.min(axis=1).max()))

    def perturb_decoders(self, step_length: float) -> FloatArray:
        """Return each decoder displaced along its top eigenvector."""
        perturbed_decoder = self.decoder + step_length / np.sqrt(self.beta) * self.top_eigenpairs[1]
        return normalize_rows(np.maximum(perturbed_decoder, 0.01 * self.decoder))

    def split_unstable_clusters(self) -> Branch:
        excess = self.beta * self.eigenvalues - 1
        is_split = excess > excess.max() / 2
        step_length = np.sqrt(3 * excess.max())
        mass = self.mass / (1 + is_split)
        decoder = np.where(is_split[:, None], self.perturb_decoders(-step_length), self.decoder)
        decoder = np.vstack([decoder, self.perturb_decoders(step_length)[is_split]])
        return self._replace_clusters(np.append(mass, mass[is_split]), decoder)._run_corrector()

    def add_clusters(self, decoders: FloatArray) -> Branch:
        """Return the solution that is reached by giving each of `decoders` a small mass."""
        scores = self.beta * _compute_log(decoders) @ self.channel.rows.T - self.log_z
        mass = np.append(self.mass, 1e-3 / len(decoders) * np.exp(-scores.max(axis=1)))
        return self._replace_clusters(mass, np.vstack([self.decoder, decoders]))._run_corrector()

    def move_to_beta(self, beta: float) -> Branch:
        return Branch(self.channel, beta, self.mass, self.decoder)._run_corrector()

    def _replace_clusters(self, mass: FloatArray, decoder: FloatArray) -> Branch:
        return Branch(self.channel, self.beta, normalize_rows(mass), normalize_rows(decoder))

    def _run_corrector(self) -> Branch:
        branch = self
        for _ in range(MAX_NEWTON_STEPS):
            report_iteration()
            branch = branch._prune_clusters()
            if branch.residual < branch.rounding_error:
                break
            branch = branch._take_newton_step()
        return branch

    def _prune_clusters(self) -> Branch:
        """Apply one self-consistent update, dropping empty clusters and merging duplicates."""
        joint = self.joint[self.encoder.max(axis=1) > 1e-10]
        representatives = _find_first_duplicates(normalize_rows(joint), self.beta)
        joint = (np.unique(representatives)[:, None] == representatives) @ joint
        return self._replace_clusters(joint.sum(axis=1), joint)

    def _take_newton_step(self) -> Branch:
        """Take a damped step in θ = ln r + (ln w)/β, where the Hessian of F has a simple form."""
        beta, joint = self.beta, self.joint
        rows = self.channel.rows
        centre = normalize_rows(joint)

        def compute_mean(step: FloatArray) -> FloatArray:
            return np.vecdot(centre, step)[:, None]

        def multiply_hessian(step: FloatArray) -> FloatArray:
            change = step @ rows.T
            change -= np.einsum("tx,tx->x", self.encoder, change)
            diagonal_part = joint * (step + (beta - 1) * compute_mean(step))
            return diagonal_part - beta * (self.p_tx * change) @ rows

        # Conjugate gradients, preconditioned so that the first direction is the Eq. 4 update.
        preconditioner = joint + 1e-14 * self.mass[:, None]
        residual = joint - self.mass[:, None] * self.decoder
        step, direction = np.zeros_like(joint), np.zeros_like(joint)
        previous_norm = 1.0
        for _ in range(min(20 + 3 * joint.size, MAX_CG_STEPS)):
            scaled_residual = residual / preconditioner
            scaled_residual -= (1 - 1 / beta) * compute_mean(scaled_residual)
            norm = float(np.vdot(residual, scaled_residual))
            error = (np.abs(residual).sum(axis=1) / self.mass).max()
            if error < max(1e-4 * self.residual, self.rounding_error / 4) or norm <= 0:
                break
            direction = scaled_residual + norm / previous_norm * direction
            previous_norm = norm
            product = multiply_hessian(direction)
            curvature = np.vdot(direction, product)
            step += norm / (abs(curvature) + 1e-14 * norm) * direction
            if curvature <= 1e-14 * norm:
                break
            residual -= norm / curvature * product

        # Masses are updated linearly, so that a vanishing one reaches zero in a few steps.
        mass_step = beta * compute_mean(step)[:, 0]
        decoder_step = np.clip(step - compute_mean(step), -30, 30)
        step_length = 1 / max(1, -mass_step.min() / 0.99)
        for _ in range(MAX_BACKTRACKING_STEPS):
            decoder = self.decoder * np.exp(step_length * decoder_step)
            trial = self._replace_clusters(self.mass * (1 + step_length * mass_step), decoder)
            if trial.objective <= self.objective + self.rounding_error / 10:
                return trial
            step_length /= 3
        return self


def maximize_growth_rate(branch: Branch, decoders: FloatArray) -> FloatArray:
    """Return the distinct local maxima of g above 1 that `decoders` lead to, highest first.

    The step r ← Σ_x s(x) p(y|x), with s the terms of g, never decreases g. Pairs of steps are
    extrapolated as in SQUAREM (Varadhan and Roland 2008).
    """
    rows = branch.channel.rows
    offset = np.log(branch.channel.p_x) - branch.log_z
    min_log_g = 10 * (branch.rounding_error + branch.residual)

    def take_step(points: FloatArray) -> tuple[FloatArray, FloatArray]:
        scores = branch.beta * _compute_log(points) @ rows.T + offset
        weights, log_g = _compute_softmax(scores, axis=1)
        return weights @ rows, log_g

    decoders = _deduplicate_decoders(decoders, branch.beta / 100)
    maxima, values = [decoders[:0]], [np.empty(0)]
    for cycle in range(MAX_SQUAREM_CYCLES):
        if not len(decoders):
            break
        report_iteration()
        first_image, initial_log_g = take_step(decoders)
        second_image, second_log_g = take_step(first_image)
        r, v = first_image - decoders, second_image - 2 * first_image + decoders
        step_length = np.sqrt(np.vecdot(r, r) / (np.vecdot(v, v) + 1e-32))[:, None]
        step_length = step_length.clip(1, 4.0 ** min(1 + cycle % 8, 7))
        extrapolated_decoders = decoders + 2 * step_length * r + step_length**2 * v
        extrapolated_decoders = normalize_rows(
            np.maximum(extrapolated_decoders, 0.01 * second_image)
        )
        stabilized_decoders, log_g = take_step(take_step(extrapolated_decoders)[0])
        decoders = np.where((log_g >= second_log_g)[:, None], stabilized_decoders, second_image)
        log_g = np.maximum(log_g, second_log_g)
        is_done = log_g - initial_log_g < branch.rounding_error / 10
        is_done |= cycle == MAX_SQUAREM_CYCLES - 1
        maxima.append(decoders[is_done & (log_g > min_log_g)])
        values.append(log_g[is_done & (log_g > min_log_g)])
        distances = _compute_hellinger_distances(decoders, branch.decoder).min(axis=1)
        is_existing = branch.beta * distances < DUPLICATE_TOLERANCE
        decoders = _deduplicate_decoders(decoders[~is_done & ~is_existing], branch.beta / 10)
    sorted_maxima = np.vstack(maxima)[np.argsort(-np.concatenate(values))]
    return _deduplicate_decoders(sorted_maxima, branch.beta / 100)


def normalize_rows(weights: FloatArray) -> FloatArray:
    return weights / (weights.sum(axis=-1, keepdims=True) + LOG_FLOOR)


def _compute_log(values: FloatArray) -> FloatArray:
    return np.log(values + LOG_FLOOR)


def _compute_softmax(scores: FloatArray, axis: int) -> tuple[FloatArray, FloatArray]:
    """Return the softmax and the logsumexp; SciPy's pair is ten times slower on small arrays."""
    max_score = scores.max(axis=axis, keepdims=True)
    terms = np.exp(np.maximum(scores - max_score, -600))
    total = terms.sum(axis=axis, keepdims=True)
    return terms / total, (max_score + np.log(total)).ravel()


def _compute_hellinger_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return ‖√a − √b‖² for each row a of `first` and b of `second`."""
    return np.maximum(2 - 2 * np.sqrt(first) @ np.sqrt(second).T, 0)


def _find_first_duplicates(decoders: FloatArray, beta: float) -> IntArray:
    distances = _compute_hellinger_distances(decoders, decoders)
    return (beta * distances < DUPLICATE_TOLERANCE + 1e-15 * beta).argmax(axis=1)


def _deduplicate_decoders(decoders: FloatArray, beta: float) -> FloatArray:
    if not len(decoders):
        return decoders
    return decoders[np.unique(_find_first_duplicates(decoders, beta))]
