"""Rank answers by a ridge regression fitted on the candidates alone.

It scores as a classifier trained on the whole bot would, yet needs no training: an edit counts at once, and the cost
does not grow with the bot.
"""

import math
from typing import NamedTuple

import numpy as np

from chatbot.retrieval.index import Pool
from chatbot.retrieval.segment import ANSWER, GROUP, PHRASINGS, POSITION

KEPT = 48
SHARPNESS = 2.0
RIDGE = 0.1
PROSE_WEIGHT = 0.25
ANSWERS = 5


class Match(NamedTuple):
    """An answer, by way of its closest phrasing."""

    score: float
    similarity: float
    meaning: float  # The encoder's part of the similarity.
    spelling: float
    prose: float  # The cosine with the answer's own text; NaN where that is not prose.
    crowding: float  # The phrasing's similarity to the closest candidate of another answer.
    cohesion: float  # The same for its own answer; 0 if it is alone.
    phrasings: int
    answer: int
    position: int


def _kernel(similarity: np.ndarray) -> np.ndarray:
    return np.expm1(SHARPNESS * similarity) / math.expm1(SHARPNESS)


def rank(pool: Pool, vector: np.ndarray, sketch: np.ndarray, lexical_weight: float) -> tuple[list[Match], float]:
    """The best few answers, and the similarity of a typical candidate."""
    rows, vectors, sketches, prose = pool
    if not len(rows):
        return [], 0.0
    meaning, spelling = vectors @ vector, sketches @ sketch
    similarity = (1 - lexical_weight) * meaning + lexical_weight * spelling
    kept = (-similarity).argsort(kind="stable")[:KEPT]
    vectors, sketches, groups, closeness = vectors[kept], sketches[kept], rows[kept, GROUP], similarity[kept]
    among = (1 - lexical_weight) * (vectors @ vectors.T) + lexical_weight * (sketches @ sketches.T)
    kernel = _kernel(among)
    kernel.flat[:: len(kept) + 1] = 1 + RIDGE
    same = groups[:, None] == groups
    scores = same @ np.linalg.solve(kernel, _kernel(closeness))
    if not (plain := np.isnan(prose[kept])).all():
        # An answer that is not prose neither gains nor loses.
        lift = prose[kept] - prose[kept][~plain].mean()
        scores = scores + PROSE_WEIGHT * max(1 - lexical_weight, 0.7) * np.where(plain, 0, lift)
    firsts = np.flatnonzero(same.argmax(axis=1) == np.arange(len(kept)))
    best = firsts[(-scores[firsts]).argsort(kind="stable")[:ANSWERS]]
    among.flat[:: len(kept) + 1] = 0
    own, at = among[best] * same[best], kept[best]
    figures = (
        scores[best],
        closeness[best],
        meaning[at],
        spelling[at],
        prose[at],
        (among[best] - own).max(axis=1),
        own.max(axis=1),
    )
    columns = [*figures, *(rows[at, column] for column in (PHRASINGS, ANSWER, POSITION))]
    return list(map(Match, *(column.tolist() for column in columns))), float(closeness[len(kept) // 2])
