"""The claims of Tishby and Zaslavsky, each with its figure and its verdict rule."""

from common.verdicts import TISHBY, Claim
from networks import curve_rules, training_rules

CLAIMS = [
    Claim(
        TISHBY,
        1,
        "A sigmoid unit is the Bayes posterior for conditionally independent inputs",
        "Eq. 1–2",
        "linear_layers",
        curve_rules.evaluate_bayes_unit,
    ),
    Claim(
        TISHBY,
        2,
        "The distortion is I(X;Y|T), and the curve's slope is −1/β",
        "section II-B",
        "information_plane",
        curve_rules.evaluate_curve_slope,
    ),
    Claim(
        TISHBY,
        3,
        "The curve bifurcates where the top eigenvalue of second-order correlations says",
        "section IV",
        "bifurcation_diagram",
        curve_rules.evaluate_eigenvalue_condition,
    ),
    Claim(
        TISHBY,
        4,
        "Layers obey data processing, and none lies beyond the limit",
        "Eq. 4",
        "information_plane",
        curve_rules.evaluate_data_processing,
    ),
    Claim(
        TISHBY,
        5,
        "The finite-sample error grows with K, and not with |X|",
        "section III-B",
        "curve_errors",
        curve_rules.evaluate_error_scaling,
    ),
    Claim(
        TISHBY,
        6,
        "The worst-case curve bounds the true distortion, and has an interior optimum (R*, D*)",
        "section III-B",
        "worst_case",
        curve_rules.evaluate_worst_case_bound,
    ),
    Claim(
        TISHBY,
        7,
        "Stochastic layers can get closer to the limit",
        "its Figure 2",
        "information_plane",
        training_rules.evaluate_stochastic_layers,
    ),
    Claim(
        TISHBY,
        8,
        "The optimal points for layers are just after bifurcations",
        "section IV",
        "layers_and_bifurcations",
        training_rules.evaluate_layer_positions,
    ),
    Claim(
        TISHBY,
        9,
        "Compression is necessary for generalization",
        "section III-B",
        "generalization",
        training_rules.evaluate_compression_necessity,
    ),
    Claim(
        TISHBY,
        10,
        "Linear separability breaks down at the bifurcations",
        "section IV",
        "linear_layers",
        training_rules.evaluate_separability,
    ),
]
