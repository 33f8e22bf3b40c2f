"""Continuation in β: solve each objective, in order of decreasing β, from its neighbours."""

from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator

from gsib.distributions.checks import IntArray
from gsib.distributions.names import AxisNames
from gsib.solvers.bottleneck import hard, search, soft
from gsib.solvers.bottleneck.ordering import OrderedTable
from gsib.solvers.bottleneck.problem import Objective, Partition, Problem, Solution, get_loss
from gsib.solvers.bottleneck.search import refine_encoders
from gsib.solvers.bottleneck.soft_kernels import multiply_table
from gsib.solvers.curves.envelope import trace_deterministic_curve
from gsib.solvers.parameters import MAX_CLUSTER_COUNT

LARGE_TABLE_CELL_COUNT = 10_000  # from here, only the best candidate at each β is fully converged

type Curve = dict[float, Solution]  # by β


def trace_one_sided_curve(
    problem: Problem, objectives: list[Objective], rng: Generator, is_constrained: bool
) -> Curve:
    """Eq. 4 treats all x with the same p(y|x) alike, so such rows are merged before tracing."""
    trace_curve = trace_constrained_curve if is_constrained else _trace_unconstrained_curve
    labels = _label_distinct_rows(problem)
    distinct_count = int(labels.max()) + 1
    if distinct_count == len(labels):
        return trace_curve(problem, objectives, rng)
    table = problem.tables[0]
    cells = labels.repeat(np.diff(table.indptr).astype(np.int64)), table.indices
    merged_rows = sp.coo_array((table.data, cells), shape=(distinct_count, table.column_count))
    merged_table = OrderedTable(merged_rows.tocsr(), AxisNames(), rng)
    curve = trace_curve(merged_table.create_problem(problem.max_cluster_counts), objectives, rng)
    indices = merged_table.symbols[0].argsort()[labels]
    return {
        beta: solution._replace(encoders=[solution.encoders[0].take(indices, axis=-1)])
        for beta, solution in curve.items()
    }


def trace_constrained_curve(problem: Problem, objectives: list[Objective], rng: Generator) -> Curve:
    """Solve each β from the partitions at β = ∞, and from the solutions on both sides of it."""
    if not objectives:
        return {}
    trial_count = search.get_default_trial_count(problem)
    hard_objective = Objective(objectives[0].alphas, inf)
    previous_solution = search.solve_problem(problem, hard_objective, "spectral", trial_count, rng)
    hierarchy = list(hard.generate_coarser_partitions(problem, previous_solution.encoders))
    curve = {inf: previous_solution}
    is_large = problem.cell_count >= LARGE_TABLE_CELL_COUNT
    finite_objectives = [objective for objective in objectives if objective.beta < inf]
    coarse_objectives = [
        replace(finite_objective, use_coarse_tolerance=is_large)
        for finite_objective in finite_objectives
    ]
    for objective in coarse_objectives:
        cold_start = search.solve_at_beta(problem, objective, hierarchy, hierarchy[:1], rng)
        warm_start = refine_encoders(problem, objective, previous_solution.encoders, rng)
        curve[objective.beta] = previous_solution = min(cold_start, warm_start, key=get_loss)
    _sweep_beta_upward(problem, coarse_objectives, curve, rng)
    for objective in finite_objectives:
        if is_large and not objective.is_hard:
            encoders = curve[objective.beta].encoders
            curve[objective.beta] = refine_encoders(problem, objective, encoders, rng)
    return curve


def _trace_unconstrained_curve(
    problem: Problem, objectives: list[Objective], rng: Generator
) -> Curve:
    """Trace the one-sided curve with no limit on the number of clusters."""
    curve = {}
    labels = _label_distinct_rows(problem)
    if objectives and objectives[0].beta == inf:
        _check_cluster_count(int(labels.max()) + 1, inf)
        curve[inf] = hard.run_local_search(problem, [labels], 0.0, tolerance=inf)
        objectives = objectives[1:]
    if not objectives or not labels.any():
        return curve
    start = _create_initial_partition(problem, labels, objectives[0].beta)
    trace_curve = _trace_ib_curve if objectives[0].is_one_sided_ib else _trace_gib_curve
    return curve | trace_curve(problem, objectives, start, rng)


def _trace_ib_curve(
    problem: Problem, objectives: list[Objective], encoders: list, rng: Generator
) -> Curve:
    """Trace α = 1 from `encoders`.

    While each symbol has its own cluster, insertions are needed at the smallest β first. So they
    are deferred, and then tried at increasing β until none lowers the loss.
    """
    curve: Curve = {}
    deferred_objectives: list[Objective] = []
    symbol_count = problem.sizes[0]
    # Inserted clusters coexist with those that they replace.
    problem = replace(problem, max_cluster_counts=[2 * symbol_count])
    for objective in objectives:
        solution = soft.iterate_to_fixed_point(problem, objective, encoders)
        if len(solution.encoders[0]) == symbol_count and len(deferred_objectives) == len(curve):
            deferred_objectives.append(objective)
        else:
            solution = soft.optimize_cluster_count(problem, objective, solution, rng)
        curve[objective.beta] = solution
        encoders = solution.encoders
        if len(encoders[0]) == 1:  # one cluster is then optimal at every smaller β too
            break
    for objective in reversed(deferred_objectives):
        solution = curve[objective.beta]
        curve[objective.beta] = soft.optimize_cluster_count(problem, objective, solution, rng)
        if curve[objective.beta] is solution:
            break
    return curve


def _trace_gib_curve(
    problem: Problem, objectives: list[Objective], encoders: list, rng: Generator
) -> Curve:
    """Trace α < 1. For α > 0, each β starts from the previous β and from the solution at α = 0."""
    betas = [objective.beta for objective in objectives]
    curve = dict(zip(betas, trace_deterministic_curve(problem, betas, encoders, rng), strict=True))
    if objectives[0].is_hard:
        return curve
    for objective in objectives:
        starts = encoders, curve[objective.beta].encoders
        solutions = (refine_encoders(problem, objective, start, rng) for start in starts)
        curve[objective.beta] = min(solutions, key=get_loss)
        encoders = curve[objective.beta].encoders
    _sweep_beta_upward(problem, objectives, curve, rng)
    return curve


def _sweep_beta_upward(
    problem: Problem, objectives: list[Objective], curve: Curve, rng: Generator
) -> None:
    """Update `curve` wherever a start from the next smaller β reaches a lower loss."""
    for lower, objective in pairwise(reversed(objectives)):
        start, current_solution = curve[lower.beta].encoders, curve[objective.beta]
        if not (objective.is_hard and np.array_equal(start[0], current_solution.encoders[0])):
            candidate = refine_encoders(problem, objective, start, rng)
            curve[objective.beta] = min(current_solution, candidate, key=get_loss)


def _label_distinct_rows(problem: Problem) -> IntArray:
    """Return the minimal sufficient statistic: a label for each p(y|x), hashed by a projection."""
    table = problem.tables[0]
    direction = np.sin(np.arange(table.column_count) ** 2.0)
    row_hashes = multiply_table(table, direction[None])[0] / table.marginal
    return np.unique(row_hashes.round(13), return_inverse=True)[1]


def _create_initial_partition(problem: Problem, labels: IntArray, beta: float) -> Partition:
    """Return a start for the largest β. A tall table needs far fewer clusters than rows."""
    row_count, column_count = problem.sizes
    cluster_count = 64
    while row_count > max(2 * cluster_count, 8 * column_count):
        _check_cluster_count(cluster_count, beta)
        start = hard.run_local_search(problem, [labels * cluster_count // row_count], 0.0).encoders
        (merged_partition,) = hard.merge_clusters(problem, start, [cluster_count], 1 / beta)
        if merged_partition.max() < cluster_count / 2:
            return start
        cluster_count *= 2
    return [labels]


def _check_cluster_count(cluster_count: int, beta: float) -> None:
    if cluster_count > MAX_CLUSTER_COUNT:
        raise ValueError(f"beta={beta:g} needs over {MAX_CLUSTER_COUNT} clusters: set n_clusters")
