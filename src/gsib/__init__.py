"""Information bottlenecks, one-sided and symmetric, and the errors of estimating them.

Every export is a lazy import, so a program loads only the modules that it uses.
"""

lazy from gsib.analysis.analyze import analyze
lazy from gsib.distributions import encoders, families
lazy from gsib.distributions.joint import Mixture
lazy from gsib.distributions.sampling import sample
lazy from gsib.estimation import bounds
lazy from gsib.estimation.moments import (
    bias,
    exact_bias,
    min_expected_count,
    rms_error,
    samples_needed,
    variance,
)
lazy from gsib.estimation.resampling import resample, resample_errors
lazy from gsib.features.estimator import FeatureBottleneck
lazy from gsib.information.compression import Compression
lazy from gsib.information.entropy import mutual_information
lazy from gsib.information.statistics import (
    I_TX_TY,
    I_TX_X,
    I_TX_Y,
    I_TY_X,
    I_TY_Y,
    Statistic,
    gib_loss,
    gsib_loss,
    two_gib_loss,
)
lazy from gsib.io.reader import read_table
lazy from gsib.networks.layers import LayerChain, quantised_chain, stochastic_chain
lazy from gsib.networks.plane import SampleLimit, against_limit
lazy from gsib.networks.tasks import voting_task
lazy from gsib.planning.plan import plan
lazy from gsib.solvers.block_model.estimator import BlockModel
lazy from gsib.solvers.bottleneck.iteration import plain_iteration
lazy from gsib.solvers.curves.bifurcations import bifurcations, critical_betas, optimal_clusters
lazy from gsib.solvers.curves.information_curves import (
    information_curve,
    symmetric_information_curve,
)
lazy from gsib.solvers.estimators import Bottleneck, SymmetricBottleneck

__all__ = [
    "I_TX_TY",
    "I_TX_X",
    "I_TX_Y",
    "I_TY_X",
    "I_TY_Y",
    "BlockModel",
    "Bottleneck",
    "Compression",
    "FeatureBottleneck",
    "LayerChain",
    "Mixture",
    "SampleLimit",
    "Statistic",
    "SymmetricBottleneck",
    "against_limit",
    "analyze",
    "bias",
    "bifurcations",
    "bounds",
    "critical_betas",
    "encoders",
    "exact_bias",
    "families",
    "gib_loss",
    "gsib_loss",
    "information_curve",
    "min_expected_count",
    "mutual_information",
    "optimal_clusters",
    "plain_iteration",
    "plan",
    "quantised_chain",
    "read_table",
    "resample",
    "resample_errors",
    "rms_error",
    "sample",
    "samples_needed",
    "stochastic_chain",
    "symmetric_information_curve",
    "two_gib_loss",
    "variance",
    "voting_task",
]
