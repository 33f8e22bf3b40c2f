"""A claim of a paper, and the rule that evaluates it on this run's tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

Tables = Mapping[str, pd.DataFrame]


class Verdict(NamedTuple):
    verdict: Literal["confirmed", "qualified", "refuted", "inconclusive", "not tested"]
    evidence: str  # one or two plain sentences with the deciding numbers


class Paper(NamedTuple):
    letter: str  # the prefix of its claim ids
    authors: str


MARTINI = Paper("M", "Martini and Nemenman")
TISHBY = Paper("T", "Tishby and Zaslavsky")


@dataclass(frozen=True)
class Claim:
    paper: Paper
    number: int
    claim: str
    location: str  # in the paper
    figure: str  # the name of the figure that shows the evidence; empty if there is none
    evaluate: Callable[[Tables], Verdict]  # its docstring states the rule

    @property
    def id(self) -> str:
        return f"{self.paper.letter}{self.number}"
