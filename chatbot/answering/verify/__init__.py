"""Step 4: check that the best match asks the same thing, and is no look-alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from chatbot.answering.alignment import Comparison
from chatbot.answering.query import Query


@dataclass
class Verified:
    ranking: list[Comparison]  # Best first.
    rival: Comparison | None  # The next best that is still in the running.
    doubts: dict[int, str] = field(default_factory=dict)  # The check that an answer failed, by its id.
    facts: dict[str, float] = field(default_factory=dict)  # On the best match, for the confidence.


class Verifier(Protocol):
    def verify(self, query: Query, ranking: Sequence[Comparison]) -> Verified: ...


class Trusting:
    """Checks nothing, to measure the others against."""

    def verify(self, query: Query, ranking: Sequence[Comparison]) -> Verified:
        return Verified(list(ranking), ranking[1] if len(ranking) > 1 else None)
