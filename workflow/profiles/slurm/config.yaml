# snakemake --configfile config/large.yaml --profile workflow/profiles/slurm
# Each rule states its own mem_mb and runtime. Name your account and partition with
# --default-resources slurm_account=... slurm_partition=...
executor: slurm
jobs: 200
latency-wait: 60 # shared file systems show new files late
slurm-init-seconds-before-status-checks: 5
# Small jobs share a submission. The figures and the report are one more group, set in report.smk.
groups:
  generate_distributions: errors
  simulate_errors: errors
  apply_formulas: errors
  check_inequalities: probes
  probe_term_bounds: probes
  probe_trivial_points: probes
  tabulate_errors: tables
  find_samples_needed: tables
  tabulate_efficiency: tables
  compare_methods: tables
  summarize_gains: tables
  tabulate_flights: tables
  tabulate_limits: tables
  tabulate_words: tables
  tabulate_recording: tables
  tabulate_networks: tables
  tabulate_layers: tables
  tabulate_calibration: tables
group-components:
  probes: 10
  tables: 10
