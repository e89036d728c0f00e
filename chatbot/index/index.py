"""A bot's search index: a base segment, and a small one for the answers changed since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from chatbot.encoders import Encoder
from chatbot.index.matcher import Features, Matcher
from chatbot.index.postings import term_hashes, terms_of
from chatbot.index.segment import Segment
from chatbot.index.shelf import Shelf, digests, topic_digest

NEAREST, WORD_HITS = 48, 16
MOST_TYPED = 20
_NO_IDS = np.zeros(0, np.int64)


class Phrasing(NamedTuple):
    answer: int
    position: int


@dataclass(slots=True)
class Pool:
    """The stored questions that may match one query, a row each."""

    answer: np.ndarray
    position: np.ndarray
    group: np.ndarray
    group_size: np.ndarray
    prose: np.ndarray  # The query's cosine with its answer, or NaN where that is not prose.
    features: Features

    def __len__(self) -> int:
        return len(self.answer)

    def __getitem__(self, rows: np.ndarray) -> "Pool":
        return Pool(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Pool") -> "Pool":
        names = [field.name for field in fields(self) if field.type is np.ndarray]
        arrays = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names}
        return Pool(**arrays, features=Features.joined([self.features, other.features]))


class Index:
    """`outdated` has the sorted ids of the answers to skip in `base`."""

    def __init__(
        self, encoder: Encoder, base: Segment, recent: Segment | None = None, outdated: np.ndarray = _NO_IDS
    ) -> None:
        self.base, self.recent, self.outdated = base, recent, outdated
        self.segments = [base] if recent is None else [base, recent]
        self.matcher = Matcher(encoder, base.gram_weights, base.foreignness)
        self.questions = sum(len(segment.questions) for segment in self.segments)

    def _usable(self, segment: Segment, shelf: Shelf, rows: np.ndarray, topic: str | None) -> np.ndarray:
        if len(self.outdated) and segment is self.base:
            answers = shelf.answer[rows]
            rows = rows[self.outdated.take(self.outdated.searchsorted(answers), mode="clip") != answers]
        return rows if topic is None else rows[shelf.topic[rows] == topic_digest(topic)]

    def typed_again(self, key: str, topic: str | None = None) -> list[Phrasing]:
        """The stored questions with this `exact_key`, the first loaded first."""
        (digest,), found = digests([key]), list[Phrasing]()
        for segment in self.segments:
            if len(rows := segment.typed_again(digest)):
                shelf = segment.questions
                rows = self._usable(segment, shelf, rows, topic)[:MOST_TYPED]
                found += map(Phrasing, shelf.answer[rows].tolist(), shelf.position[rows].tolist())
        return sorted(found)

    def frequency(self, terms: Sequence[str]) -> np.ndarray:
        """In how many stored questions each term occurs."""
        hashes = term_hashes(terms)
        return np.sum([segment.questions.postings.frequency(hashes) for segment in self.segments], axis=0)

    def _pool(self, segment: Segment, rows: np.ndarray, vector: np.ndarray) -> Pool:
        shelf = segment.questions
        return Pool(
            answer=shelf.answer.take(rows),
            position=shelf.position.take(rows),
            group=segment.group.take(rows),
            group_size=segment.group_size.take(rows),
            prose=segment.prose_likeness(rows, vector),
            features=shelf.features(rows),
        )

    def pools(self, texts: Sequence[str], vectors: np.ndarray, topic: str | None) -> Iterator[Pool]:
        """For each cleaned text, the questions that are nearest by vector and those that share its rarest words."""
        nearest = [segment.questions.nearest(vectors, NEAREST, topic) for segment in self.segments]
        for text, vector, *nearest_rows in zip(texts, vectors, *nearest, strict=True):
            terms, pools = term_hashes(terms_of(text)), []
            for segment, rows in zip(self.segments, nearest_rows, strict=True):
                rows = self._usable(
                    segment, segment.questions, segment.questions.with_hits(rows, terms, WORD_HITS), topic
                )
                pools.append(self._pool(segment, rows, vector))
            yield sum(pools[1:], start=pools[0])
