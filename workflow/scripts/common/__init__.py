"""What every study uses: the job, seeds, batches, estimates with errors, styles and verdicts."""
