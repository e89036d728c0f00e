"""Word by word: how much of a question has a counterpart in a stored one.

A sentence vector lets one strong word carry a match. This notices the words that are left over.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from chatbot.encoders import Encoder
from chatbot.retrieval.guards import Reading
from chatbot.retrieval.index import Index

CACHED_WORDS = 12_000


class Alignment(NamedTuple):
    """Each has a value for every stored question compared."""

    covered: list[float]  # The weighted share of the asked words that have a counterpart.
    missed: list[float]  # The greatest weight that one asked word lacks.
    echoed: list[float]  # As `covered`, for the stored words.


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
        found, rare = (
            np.maximum.reduceat(likeness, starts),
            weights[:count] * np.maximum(self.rarity.take(rows[:count]), 0.01),
        )
        echoed = np.add.reduceat(likeness.max(axis=1) * weights[count:], starts) / np.add.reduceat(
            weights[count:], starts
        )
        missed = ((1 - found) * weights[:count]).max(axis=1)
        return Alignment((found @ rare / rare.sum()).tolist(), missed.tolist(), echoed.tolist())
