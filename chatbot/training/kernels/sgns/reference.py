"""Tiled skip-gram with negative sampling, written to be read. Each kernel is tested against it.

A tile is `rows` running words. They share one draw of noise words, so their updates are three matrix products.
Word2vec shrinks its window at random; weighting each neighbour by its closeness is the expectation of that.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np


class Tables(NamedTuple):
    """The vectors of words as centres and as contexts, and a factor on each row's learning rate."""

    centres: Any
    contexts: Any
    centre_rates: Any
    context_rates: Any


class Text(NamedTuple):
    """Subsampled words, the number of each one's sentence, and noise[tile, shared]."""

    ids: Any
    sentences: Any
    noise: Any


def _tiles(text: Text, window: int, negatives: int, rows: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield each tile's centres, targets, weights[centre, target] and labels[target]."""
    for tile, start in enumerate(range(0, len(text.ids), rows)):
        centres = np.arange(start, min(start + rows, len(text.ids)))
        band = np.arange(max(start - window, 0), min(start + rows + window, len(text.ids)))
        distance = np.abs(centres[:, None] - band)
        near = (distance > 0) & (distance <= window) & (text.sentences[centres, None] == text.sentences[band])
        closeness = near * (window + 1 - distance) / window
        noise = text.noise[tile]
        per_noise_word = closeness.sum(axis=1, keepdims=True) * negatives / len(noise)
        weights = np.hstack([closeness, per_noise_word.repeat(len(noise), axis=1)])
        labels = np.arange(weights.shape[1]) < len(band)
        yield text.ids[centres], np.concatenate([text.ids[band], noise]), weights, labels


def train(tables: Tables, text: Text, window: int, negatives: int, rows: int, lr_from: float, lr_to: float) -> None:
    for tile, (centres, targets, weights, labels) in enumerate(_tiles(text, window, negatives, rows)):
        lr = lr_from + (lr_to - lr_from) * tile / len(text.noise)
        a, b = tables.centres[centres], tables.contexts[targets]
        step = lr * weights * (labels - 1 / (1 + np.exp(-a @ b.T)))
        np.add.at(tables.centres, centres, step @ b * tables.centre_rates[centres, None])
        np.add.at(tables.contexts, targets, step.T @ a * tables.context_rates[targets, None])


def loss(centres: np.ndarray, contexts: np.ndarray, text: Text, window: int, negatives: int, rows: int) -> float:
    """The mean loss of a word, a neighbour and their noise words."""
    total = pairs = 0.0
    with np.errstate(all="ignore"):
        for centre_ids, targets, weights, labels in _tiles(text, window, negatives, rows):
            scores = np.einsum("ad,bd->ab", centres[centre_ids], contexts[targets])
            total += (weights * np.logaddexp(0, np.where(labels, -scores, scores))).sum()
            pairs += weights[:, labels].sum()
    return float(total / max(pairs, 1e-9))
