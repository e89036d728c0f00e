"""Word by word: how much of a question has a counterpart in a stored one.

A sentence vector lets one strong word carry a match. This notices the words that are left over.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from chatbot.encoders import Encoder
from chatbot.retrieval.index import Index
from chatbot.retrieval.reading import Reading

CACHED_WORDS = 12_000


class Leftovers(NamedTuple):
    missed: float  # The greatest weight that one asked word lacks.
    all_missed: float
    echoed: float  # The weighted share of the stored words that have a counterpart.
    unechoed: float  # As `missed`, for the stored words.


class Alignment:
    """`covered` has, for each stored question, the weighted share of the asked words that have a counterpart."""

    def __init__(self, likeness: np.ndarray, starts: list[int], weights: np.ndarray, rare: np.ndarray) -> None:
        self.likeness, self.bounds, self.weights = likeness, [*starts, len(likeness)], weights
        self.found = np.maximum.reduceat(likeness, starts)
        self.covered: list[float] = (self.found @ rare / rare.sum()).tolist()

    def leftovers(self, at: int, asked: Reading, known: Sequence[Reading]) -> Leftovers:
        """For one stored question. An asked word that any of the `known` texts has is not left over."""
        count, start, end = self.found.shape[1], self.bounds[at], self.bounds[at + 1]
        weights, echoes = self.weights.tolist(), self.likeness[start:end].max(axis=1).tolist()
        missed = [
            weight * (1 - found)
            for stem, weight, found in zip(asked.stems, weights, self.found[at].tolist(), strict=False)
            if found < 1 and not any(stem in text.weights for text in known)
        ]
        stored = weights[count + start : count + end]
        unechoed = [weight * (1 - echo) for weight, echo in zip(stored, echoes, strict=True)]
        return Leftovers(max(missed, default=0), sum(missed), 1 - sum(unechoed) / sum(stored), max(unechoed))


class Aligner:
    def __init__(self, encoder: Encoder, index: Index) -> None:
        self.encoder, self.index = encoder, index
        self.size = sum(map(len, index.segments))
        self.places: dict[str, int] = {}
        self.vectors, self.rarity = np.empty((0, 0), np.float32), np.empty(CACHED_WORDS, np.float32)

    def learn(self, words: Sequence[str]) -> None:
        """Cache the words' vectors and rarity. It is quicker for many words at once."""
        if new := [word for word in dict.fromkeys(words) if word not in self.places]:
            if len(self.places) + len(new) > CACHED_WORDS:
                self.places, new = {}, list(dict.fromkeys(words))[:CACHED_WORDS]
            vectors, used = self.encoder.word_vectors(new), slice(len(self.places), len(self.places) + len(new))
            if not len(self.vectors):
                self.vectors = np.empty((CACHED_WORDS, vectors.shape[1]), np.float32)
            self.vectors[used], self.rarity[used] = vectors, np.log((self.size + 2) / (self.index.frequency(new) + 1))
            self.places.update(zip(new, range(used.start, used.stop), strict=True))

    def align(self, asked: Reading, stored: Sequence[Reading], foreign: float) -> Alignment:
        readings = [asked, *stored]
        words = [word for reading in readings for word in reading.words]
        self.learn(words)
        rows, count = [self.places[word] for word in words], len(asked.words)
        stems = np.array([hash(stem) for reading in readings for stem in reading.stems])
        weights = np.array([reading.weights[stem] for reading in readings for stem in reading.stems], np.float32)
        vectors = self.vectors.take(rows, axis=0)
        # In a language that the encoder does not know, only the same word counts.
        likeness = np.maximum(
            (vectors[count:] @ vectors[:count].T) * (1 - foreign), stems[count:, None] == stems[:count]
        )
        starts = [0, *accumulate(len(reading.words) for reading in stored[:-1])]
        rare = weights[:count] * np.maximum(self.rarity.take(rows[:count]), 0.01)
        return Alignment(likeness, starts, weights, rare)
