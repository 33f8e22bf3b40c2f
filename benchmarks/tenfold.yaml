# Ten times the replicates of config/smoke.yaml, for everything.py.
errors: { replicates: { least: 2000, most: 6000, draws: 20000000 } }
solving: { traps: { starts: 50 } }
efficiency: { replicates: { least: 30, most: 30 } }
ranking: { replicates: 500 }
overfitting: { planted: { replicates: 30 }, independent: { replicates: 30 } }
flights: { resamples: 200, splits: 30 }
calibration: { tables: { chosen: 10, given: 20, given_noise: 50 } }
networks: { seeds: 20, random_tables: 20, scaling: { replicates: 20 }, layers: { tasks: 20 } }
