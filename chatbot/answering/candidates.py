"""Step 2: find the stored questions that may match, and the answers that have a sentence that may."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chatbot.answering.query import Query
from chatbot.index.index import Index, Phrasing, Pool
from chatbot.index.matcher import Features


class LeftOut(NamedTuple):
    """Phrasings of one answer to treat as not stored, so that a bot can be tested on its own questions."""

    answer: int
    positions: Sequence[int]


class Candidates(NamedTuple):
    typed_again: list[Phrasing]
    pool: Pool


def find_candidates(
    index: Index, queries: Sequence[Query], topic: str | None, left_out: Sequence[LeftOut] = ()
) -> Iterator[Candidates]:
    """`left_out` is empty, or has an item for each query."""
    features = Features.joined([query.features for query in queries])
    pools = index.pools([query.text for query in queries], features, topic)
    if not left_out:
        for query, pool in zip(queries, pools, strict=True):
            yield Candidates(index.typed_again(query.key, topic), pool)
        return
    for pool, (answer, positions) in zip(pools, left_out, strict=True):
        yield Candidates([], pool[(pool.answer != answer) | ~np.isin(pool.position, positions)])
