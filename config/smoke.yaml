# Every rule on a grid too small to conclude from: snakemake --cores all --configfile config/smoke.yaml

name: smoke

solving:
  planes: { size: 8, clusters: 3, points: 5 }
  hardening: { alphas: [0.3, 0.001] }
  traps: { sizes: [16], betas: [10, 50], starts: 5, defaults: 2 }
  trivial: { alphas: [0.05, 0.6], betas: [10] }
  onset: { points: 8 }

errors:
  base: { size: 32, n: 3000 }
  sizes: [8, 32, 128, 1024]
  samples: [100, 1000, 10000, 100000]
  clusters: { size: 16, counts: [2, 4, 8], samples: [30000] }
  families:
    shapes: [[8, 16]]
    encoders: [planted, 0.3]
    samples: [300, 30000]
  betas: [1, 3, 10]
  softness: [0, 0.4, 0.8]
  needed: { other_rms: [0.5], most_replicates: 200, draws: 1000000, most_draws: 500000 }
  replicates: { least: 200, most: 600, draws: 2000000 }

efficiency:
  base: { sizes: [16, 32, 64], per_symbol: [4, 32] }
  variations:
    - { start: random, trials: 2, sizes: [32] }
    - { start: oracle, sizes: [32] }
    - { beta: 10, size_y: 8, sizes: [16], per_symbol: [8, 16] }
  steps_per_doubling: 1
  other_targets: [0.5]
  replicates: { least: 3, most: 3 }

limits:
  tables: [{ shape: [64, 64], groups: 2, strength: 0.8 }]
  replicates: 3
  population: 200

gain:
  other_targets: [0.5]
  fixed: { per_pool: [16] }
  pooled: { pools: 8, per_pool: [4, 16, 64], corrected_up_to: 4, wrong_fractions: [0.25], other_pools: [], other_pools_up_to: 1 }
  chosen_count: { sizes: [16], counted_sizes: [16], spare: 2, other_spare: [0], other_beta_multiples: [] }
  lopsided: { size_x: 8, sizes_y: [64], replicates: 3, word_length: 16 }
  effort: { replicates: 3, repeats: 1, most_samples: 8192 }
  symbols_per_job: 10000000

linear:
  needed: { dimensions: [4, 8], replicates: 3, most_per_dimension: 64 }
  thresholds: { dimensions: [4, 16], multiples: [0.8, 2], replicates: 4 }

theorems: { block_sizes: [2, 4, 8], replicates: 4, random_cases: 10 }

ranking: { sizes: [16, 256], samples: [100, 1000], replicates: 50 }

overfitting:
  planted: { size: 32, samples: [100, 1000], replicates: 3 }
  independent: { sizes: [100, 1000], replicates: 3 }

flights: { against: [destination], clusters: 4, samples: [300, 3000], resamples: 20, splits: 3, trials: 1 }

calibration:
  regimes: [{ size: 16, n: 2000 }]
  tables: { chosen: 1, given: 2, given_noise: 5, dependent: 1 }

words:
  cases: { bits: { dimensions: [8, 16] }, measurements: { dimensions: [8] } }
  target: 0.6
  other_targets: []
  samples: { least: 64, most: 256 }
  replicates: 3
  trials: 2
  controls: { start_dimensions: [8], ridges: [], shapes: [] }
  real: { clusters: 3, ridges: [3], samples: [32, 128] }

recording: { recordings: [1], word_lengths: [10, 20], folds: 3, samples: [60, 600], other_targets: [] }

networks:
  max_beta: 20
  points: 16
  sample_points: 8
  branches: [2]
  random_tables: 2
  samples: [1024]
  seeds: 2
  training: { features: 8, units: 2, betas: [3, 10], iterations: 20 }
  levels: [2]
  shown: { n: 1024 }
  layers: { tasks: 2, bifurcations: 2, points_per_quarter: 1, features: [4], units: [2], iterations: 15 }
  scaling: { inputs: 32, counts: [2, 4], sizes: [32, 128], betas: [4, 30], replicates: 2 }
  dependence: { pairs: 2, couplings: [0.8] }
