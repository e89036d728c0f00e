"""A fixed set of stored questions, ready to search."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b

import numpy as np

from chatbot.retrieval.forest import Forest
from chatbot.text.normalize import fold

LONGEST_QUESTION = 2000
# The columns of `rows`. Answers with the same text share a group.
ANSWER, POSITION, GROUP, PHRASINGS, TOPIC, PROSE = range(6)

Progress = Callable[[int, int], None]


def digests(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer(
        b"".join([blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts]), np.int64
    )


def topic_digest(topic: str) -> int:
    return int(digests([fold(topic)])[0])


class Segment:
    """`vectors` has a row for each question, then one for each answer that is prose."""

    def __init__(self, arrays: dict[str, np.ndarray], forest: Forest | None = None) -> None:
        self.arrays, self.forest = arrays, forest
        self.rows, self.vectors = arrays["rows"], arrays["vectors"]
        self.question_vectors = self.vectors[: len(self.rows)]
        self._topics: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def exact(self, key: np.ndarray) -> np.ndarray:
        """The rows whose question has this digest of its `exact_key`."""
        keys = self.arrays["keys"]
        return self.arrays["key_rows"][keys.searchsorted(key) : keys.searchsorted(key, "right")]

    def nearest(self, queries: np.ndarray, count: int, topic: str | None) -> Sequence[np.ndarray]:
        """For each query, the rows of its closest questions, in no order."""
        if topic is None and self.forest:
            return [self.forest.nearest(query, count) for query in queries]
        rows = None if topic is None else self._in_topic(topic)
        vectors = self.question_vectors if rows is None else self.question_vectors[rows]
        if len(vectors) <= count:
            return [np.arange(len(self)) if rows is None else rows] * len(queries)
        best = (queries @ vectors.T).argpartition(-count, axis=1)[:, -count:]
        return list(best if rows is None else rows[best])

    def _in_topic(self, topic: str) -> np.ndarray:
        if topic not in self._topics:
            self._topics = {topic: np.flatnonzero(self.rows[:, TOPIC] == topic_digest(topic))}
        return self._topics[topic]
