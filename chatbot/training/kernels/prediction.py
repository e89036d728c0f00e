"""The rest of the word2vec family, as one update: the mean of some input rows predicts a word.

| Model     | Inputs for a word                |
|-----------|----------------------------------|
| skip-gram | each neighbour, one at a time    |
| CBOW      | its neighbours together          |
| PV-DM     | its neighbours and its paragraph |
| PV-DBOW   | its paragraph                    |

The targets are the word and its noise words, or the nodes on its path through a Huffman tree. As in word2vec, each
input gets the whole gradient of the mean.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np


class Examples(NamedTuple):
    """For each word: its sentence, how far its window reaches, its paragraph's row or -1, and its noise words."""

    ids: Any
    sentences: Any
    reach: Any
    paragraphs: Any
    noise: Any


class Paths(NamedTuple):
    """Each word's own targets[word, step], their labels, and how many there are."""

    targets: Any
    labels: Any
    lengths: Any


def direct_paths(size: int) -> Paths:
    """For negative sampling: a word's one target is itself."""
    return Paths(np.arange(size, dtype=np.int32)[:, None], np.ones((size, 1), np.float32), np.ones(size, np.int32))


def huffman_paths(counts: np.ndarray) -> Paths:
    """The inner nodes from each word up to the root, labelled by the side that the word is on."""
    size = len(counts)
    parents, sides = np.full(2 * size - 1, -1), np.zeros(2 * size - 1, np.float32)
    heap = [(max(count, 1), node) for node, count in enumerate(counts.tolist())]
    heapq.heapify(heap)
    for node in range(size, 2 * size - 1):
        (left_count, left), (right_count, right) = heapq.heappop(heap), heapq.heappop(heap)
        parents[left] = parents[right] = node
        sides[right] = 1
        heapq.heappush(heap, (left_count + right_count, node))
    at, targets, labels = np.arange(size), [], []
    while (parents[at] >= 0).any():
        targets.append(parents[at] - size)
        labels.append(sides[at])
        at = np.where(parents[at] >= 0, parents[at], at)
    nodes = np.stack(targets, axis=1)
    return Paths(nodes.clip(0).astype(np.int32), np.stack(labels, axis=1), (nodes >= 0).sum(axis=1, dtype=np.int32))
