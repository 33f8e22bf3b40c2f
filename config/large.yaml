# The wider grid, for a cluster or a long day: snakemake --cores all --configfile config/large.yaml

name: large

solving:
  planes: { size: 96, clusters: 8, points: 120 }
  traps: { sizes: [8, 32, 128, 512], starts: 2000, defaults: 300 }

errors:
  sizes: [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 16384, 65536, 262144, 1048576, 4194304]
  samples: [100, 300, 1000, 3000, 10000, 30000, 100000, 300000, 1000000, 3000000, 10000000]
  max_size_times_n: 100000000000000
  clusters:
    counts: [2, 3, 4, 6, 8, 12, 16, 24, 32, 64]
    samples: [10000, 100000, 1000000, 10000000]
  families:
    shapes: [[8, 16], [64, 32], [256, 256], [1024, 256], [4096, 4096], [16, 32768], [262144, 65536]]
    encoders: [planted, random, graded, 0.1, 0.3, 0.7]
    samples: [100, 1000, 10000, 100000, 1000000]
  replicates: { least: 1000, most: 20000, draws: 200000000 }
  draws_per_job: 10000000000

efficiency:
  base: { trials: 4, sizes: [16, 64, 256, 1024, 4096, 16384, 65536], per_symbol: [1, 64] }
  variations:
    - { trials: 16, sizes: &four [64, 256, 1024, 4096] }
    - { start: random, sizes: *four }
    - { start: random, trials: 16, sizes: *four }
    - { start: oracle, sizes: *four }
    - { family: zipf, per_symbol: [1, 90] }
    - { size_y: 16, sizes: &long [256, 1024, 4096, 16384] }
    - { size_y: 256, sizes: *long }
    - { strength: 0.15, sizes: &three [64, 256, 1024], per_symbol: [32, 724] }
    - { strength: 0.3, sizes: *four, per_symbol: [8, 181] }
    - { strength: 0.9, sizes: *four, per_symbol: [1, 16] }
    - { clusters: 2, sizes: *four, per_symbol: [2, 256] }
    - { clusters: 8, sizes: *four }
    - { clusters: 16, sizes: *four }
    - { clusters: 16, groups: 16, sizes: *four }
    - { family: smooth, sizes: *four, per_symbol: [8, 256] }
    - { family: dirichlet, sizes: [16, 32, 64, 128], per_symbol: [16, 8192] }
    - { beta: 8, sizes: *three }
    - { beta: 20, family: smooth, sizes: *three, per_symbol: [8, 256] }
  replicates: { least: 16, most: 200, symbols: 65536 }
  work_per_job: 10000000

limits: { replicates: 32, population: 20000 }

gain:
  other_targets: [0.25, 0.5, 0.75, 0.95, 0.99]
  fixed: { per_pool: [16, 64, 256, 1024, 4096] }
  pooled:
    per_pool: [1, 4, 16, 64, 256, 1024, 4096, 16384]
    corrected_up_to: 16384
    other_pools: [16, 256, 1024]
    other_pools_up_to: 1024
  chosen_count:
    sizes: &doubling [64, 128, 256, 512, 1024, 2048, 4096]
    counted_sizes: *doubling
    other_spare: [0, 4, 28, 60]
  lopsided: { sizes_y: [64, 256, 1024, 4096, 16384, 65536], replicates: 400 }
  effort: { replicates: 24, repeats: 8, repeats_within: 131072, most_samples: 16777216 }

linear:
  needed: { dimensions: [8, 32, 128, 512], replicates: 32 }
  thresholds: { dimensions: [64, 256, 1024], replicates: 100 }

ranking:
  sizes: [64, 1024, 16384, 262144]
  samples: [30, 100, 300, 1000, 3000, 10000, 30000, 100000, 300000, 1000000]
  replicates: 4000

overfitting:
  planted: { replicates: 200 }
  independent: { sizes: [300, 1000, 3000, 10000, 20000, 30000, 100000, 300000, 1000000], replicates: 40 }

flights:
  samples: [300, 1000, 2000, 3000, 5000, 10000, 20000, 30000, 50000, 100000, 167132]
  resamples: 2000
  splits: 40
  trials: 8

calibration:
  regimes:
    - { size: 10, n: 400 }
    - { size: 24, n: 6000 }
    - { size: 64, n: 1000000 }
    - { size: 300, n: 9000 }
    - { size: 2000, n: 60000 }
  tables: { chosen: 200, given: 500, given_noise: 4000, dependent: 400 }

words:
  cases:
    bits: { dimensions: [8, 12, 16, 20, 24, 28, 32, 64, 128] }
    measurements: { dimensions: [8, 12, 16, 20, 24, 32, 64, 128] }
  samples: { most: 131072 }
  replicates: 32
  trials: 8

networks:
  random_tables: 400
  samples: [256, 1024, 4096, 16384, 65536, 262144]
  seeds: 40
  training: { features: 32, units: 6, betas: [2, 2.5, 3, 4, 5, 7, 10, 14, 20, 28, 40], iterations: 400 }
  layers: { tasks: 60, bifurcations: 5, points_per_quarter: 4, features: [3, 8], units: [1, 2, 3, 4] }
  scaling: { counts: [2, 4, 8, 16, 32], sizes: [32, 128, 512, 2048, 8192], replicates: 100 }
  dependence: { pairs: 4, couplings: [0.05, 0.1, 0.2, 0.4, 0.8, 1.6] }
