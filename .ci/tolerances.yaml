# Absolute tolerances for columns with no standard error of their own; .inf exempts a column.
# The general rule is in workflow/scripts/report/table_comparison.py.

# Text, counts and thresholds that follow from numbers checked elsewhere. Verdicts must be the same.
claims: { evidence: .inf }
errors: { past_paper: 2, past_tighter: 2, resolved: .inf }
error_overview: { resolved_fraction: 0.01, theory_coverage: 0.02, exact_coverage: 0.02, paper_looseness: 5, tighter_looseness: 1 }
collapse: { resolved: .inf }
calibration: { tables: 10 }
calibration_dependent: { tables: 10 }
traps: { unconverged: 2 }
theorem_checks: { max_ratio: 0.05 }
overfitting: { past_paper: 1 }
solutions: { outcome: 1 }
gain_needed: &selected { estimator: .inf, simultaneous_estimator: .inf }
gain_headline: *selected
gain_collision: { blocks_low: .inf, blocks_high: .inf, position: .inf }
layer_placements: { tasks: 3, power_to_confirm: 0.3, power_to_refute: 0.3 }
layer_contrasts: { tasks: 4, tied_layers: 0.15, power_to_confirm: 0.3, power_to_refute: 0.3 }

# Iterations stop at a tolerance, and finite differences amplify rounding.
planes:
  { residual: 1.0e-5, slope: 1.0e-5, slope_nearby: .inf, complexity: 0.001, relevance: 0.001, entropy: 0.001 }
hessian: { error: 1.0e-5, least: 1.0e-5, greatest: 1.0e-5 }
hardening: { noise: 1.0e-5, from_rule: 1.0e-5, from_plain_loss: 1.0e-5, from_deterministic_loss: 1.0e-5 }
linear_gain: { ratio_se: 1.0e-5 }
linear_exponents: &flat { exponent: 1.0e-5, exponent_low: 1.0e-5, exponent_high: 1.0e-5 }
gain_exponents: *flat
onset: { beta: 0.001, relevance: 0.001 }
onset_betas: { beta: 0.001, jump: 0.001 }
network_onsets: { beta: 0.001, sooner: 0.001, eigenvalue_beta: 0.001 }
network_bifurcations: { beta: 0.01, sooner: 0.001, eigenvalue_beta: 0.01, complexity: 0.001, distortion: 0.001 }
network_clusters: { mass: 0.001, eigenvalue: 0.001, posterior: 0.001 }
network_limit: &curve
  complexity: 0.001
  distortion: 0.001
  direct_distortion: 0.001
  chord_slope: 0.01
  effective_clusters: 0.01
  effective_over_nominal: 0.01
network_plane: { <<: *curve, worst_case: 0.001, true_distortion: 0.001, prediction_distortion: 0.001 }

# One fit, where rounding can choose between optima that tie or nearly do.
efficiency_needed: { attainable: 0.001 }
hardening_encoders: { probability: .inf }
flights_errors: { rms_theory: 0.03 }
