"""Aggregate the simulated analyses into rates with intervals."""

from calibration.rates import tabulate_rates
from common.job import load_parts, save_table, start

if __name__ == "__main__":
    job = start()
    draws = load_parts(job.input.analyses)
    draws["regime"] = [f"{k} × {k}, N = {n:,}" for k, n in zip(draws["size"], draws.n, strict=True)]
    save_table(tabulate_rates(draws, "regime", "family", "clusters"), job.output.draws)
    save_table(tabulate_rates(load_parts(job.input.dependent), "kind"), job.output.dependent)
