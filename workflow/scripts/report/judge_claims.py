"""Each claim of both papers, with the verdict that its rule gives on this run."""

from collections import Counter
from collections.abc import Callable
from importlib import import_module
from inspect import getdoc
from pathlib import Path

import pandas as pd

from common import studies
from common.job import load_table, save_table, start
from common.verdicts import Claim, Tables
from report.deviations import tabulate_deviations


def load_claims() -> list[Claim]:
    """Return the `CLAIMS` of every study's claims.py, in the order of the papers."""
    claims = [
        claim
        for script in studies.find_claim_files()
        for claim in import_module(studies.get_module_name(script)).CLAIMS
    ]
    for name, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise ValueError(f"claim ids must be unique, got {count} claims with id {name}")
    return sorted(claims, key=lambda claim: (claim.paper, claim.number))


def find_tables_read(claim: Claim, load: Callable[[str], pd.DataFrame]) -> list[str]:
    """Run the rule of `claim`, and return the names of the tables that it reads."""

    class LazyTables(dict[str, pd.DataFrame]):
        def __missing__(self, name: str) -> pd.DataFrame:
            return self.setdefault(name, load(name))

    claim.evaluate(tables := LazyTables())
    return list(tables)


def tabulate_verdicts(tables: Tables) -> pd.DataFrame:
    rows = []
    for claim in load_claims():
        verdict, evidence = claim.evaluate(tables)
        rows.append(
            {
                "id": claim.id,
                "claim": claim.claim,
                "verdict": verdict,
                "evidence": evidence,
                "place": claim.location,
                "figure": claim.figure,
                "rule": " ".join((getdoc(claim.evaluate) or "").split()),
                "tables": " ".join(find_tables_read(claim, tables.__getitem__)),
            }
        )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    job = start()
    tables = {Path(path).stem: load_table(path) for path in job.input.tables}
    claims = tabulate_verdicts(tables)
    save_table(claims, job.output.claims)
    save_table(tabulate_deviations(tables | {"claims": claims}), job.output.deviations)
