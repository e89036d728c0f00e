"""Pairs of questions with what is known of them, as a file with tabs between the columns."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from chatbot.files import replacing


class LabelledPair(NamedTuple):
    """NaN stands for a label that is not known."""

    one: str
    other: str
    entails: float = math.nan  # The chance that `one` entails `other`,
    entailed: float = math.nan  # and the reverse.
    contradicts: float = math.nan
    cosine: float = math.nan

    def reversed(self) -> "LabelledPair":
        return self._replace(one=self.other, other=self.one, entails=self.entailed, entailed=self.entails)


def write_pairs(pairs: Iterable[LabelledPair], path: Path) -> None:
    lines = ("\t".join([one, other, *(f"{label:.3f}" for label in labels)]) for one, other, *labels in pairs)
    with replacing(path) as draft:
        draft.write_bytes("\n".join(lines).encode())


def read_pairs(path: Path) -> list[LabelledPair]:
    rows = (line.split("\t") for line in path.read_bytes().decode().split("\n"))
    return [LabelledPair(one, other, *map(float, labels)) for one, other, *labels in rows]
