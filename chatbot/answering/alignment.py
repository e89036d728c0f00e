"""Step 3, continued: rank the best few again, by how much of the question has a counterpart word by word.

A sentence vector lets one strong word carry a match. This notices the words that are left over.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from chatbot.answering.match import Match
from chatbot.answering.query import Query
from chatbot.answering.wording import Wording
from chatbot.index.index import Index

CACHED_WORDS = 12_000
COVERAGE_WEIGHT = 0.3  # At most: a strong encoder, which needs less spelling, needs less of this too.
LEAST_RARITY = 0.01
SAMPLED_PHRASINGS, ANSWER_CHARACTERS = 12, 400

Read = Callable[[str], Wording]


class Leftovers(NamedTuple):
    missed: float  # The greatest weight that one asked word lacks.
    all_missed: float
    unechoed: float  # As `missed`, for the stored words.


@dataclass(eq=False)
class Comparison:
    """A question and one matched answer, side by side."""

    match: Match
    asked: Wording
    closest: Wording
    likeness: np.ndarray  # Of each word of `closest` to each word of `asked`.
    read: Read

    @cached_property
    def phrasings(self) -> list[Wording]:
        """The closest phrasing, then some of the answer's others."""
        others = self.match.answer.phrasings
        del others[self.match.position]
        return [self.closest, *map(self.read, others[:: 1 + len(others) // SAMPLED_PHRASINGS])]

    @cached_property
    def answer(self) -> Wording:
        return self.read(self.match.answer.text[:ANSWER_CHARACTERS])

    @cached_property
    def leftovers(self) -> Leftovers:
        """An asked word that another phrasing or the answer has is not left over."""
        known = [*self.phrasings, self.answer]
        missed = [
            self.asked.weights[stem] * (1 - found)
            for stem, found in zip(self.asked.stems, self.likeness.max(axis=0).tolist(), strict=True)
            if found < 1 and not any(stem in text.weights for text in known)
        ]
        weights = [self.closest.weights[stem] for stem in self.closest.stems]
        echoes = self.likeness.max(axis=1).tolist()
        unechoed = [weight * (1 - echo) for weight, echo in zip(weights, echoes, strict=True)]
        return Leftovers(max(missed, default=0), sum(missed), max(unechoed))


class _WordCache:
    """The vectors of recent words, and how rare each is in the bot."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.rows: dict[str, int] = {}
        self.vectors = np.empty((0, 0), np.float32)
        self.rarity = np.empty(CACHED_WORDS, np.float32)

    def rows_of(self, words: Sequence[str]) -> list[int]:
        if new := [word for word in dict.fromkeys(words) if word not in self.rows]:
            if len(self.rows) + len(new) > CACHED_WORDS:
                self.rows, new = {}, list(dict.fromkeys(words))
            vectors = self.index.matcher.encoder.vocabulary.vectors(new)
            if not len(self.vectors):
                self.vectors = np.empty((CACHED_WORDS, vectors.shape[1]), np.float32)
            start, end = len(self.rows), len(self.rows) + len(new)
            self.vectors[start:end] = vectors
            self.rarity[start:end] = np.log((self.index.questions + 2) / (self.index.question_frequency(new) + 1))
            self.rows.update(zip(new, range(start, end), strict=True))
        return [self.rows[word] for word in words]


class Aligner:
    def __init__(self, index: Index, read: Read) -> None:
        self.words, self.read = _WordCache(index), read

    def rerank(self, query: Query, matches: Sequence[Match]) -> list[Comparison]:
        """Best first."""
        asked, stored = query.wording, [self.read(match.phrasing) for match in matches]
        count, texts = len(asked.words), [asked, *stored]
        rows = self.words.rows_of([word for text in texts for word in text.words])
        stems = np.array([hash(stem) for text in texts for stem in text.stems])
        vectors = self.words.vectors.take(rows, axis=0)
        # In a language that the encoder does not know, only the same word counts.
        by_meaning = (vectors[count:] @ vectors[:count].T) * (1 - query.foreignness)
        likeness = np.maximum(by_meaning, stems[count:, None] == stems[:count])

        bounds = [0, *accumulate(len(text.words) for text in stored)]
        importance = np.array([asked.weights[stem] for stem in asked.stems], np.float32)
        importance *= np.maximum(self.words.rarity.take(rows[:count]), LEAST_RARITY)
        coverage = (np.maximum.reduceat(likeness, bounds[:-1]) @ importance / importance.sum()).tolist()
        weight, typical = min(query.spelling_share, COVERAGE_WEIGHT), sum(coverage) / len(coverage)
        compared = [
            Comparison(
                replace(match, score=match.score + weight * (covered - typical)),
                asked,
                closest,
                likeness[start:end],
                self.read,
            )
            for match, closest, covered, (start, end) in zip(matches, stored, coverage, pairwise(bounds), strict=True)
        ]
        return sorted(compared, key=lambda comparison: -comparison.match.score)
