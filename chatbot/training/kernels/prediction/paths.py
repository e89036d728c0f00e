"""The output rows that stand for each word: its own, or the nodes above it in a tree."""

import heapq
from typing import Any, NamedTuple

import numpy as np


class Paths(NamedTuple):
    """Each word's own targets[word, step], their labels, and how many there are."""

    targets: Any
    labels: Any
    lengths: Any


def direct_paths(size: int) -> Paths:
    """For negative sampling: a word's one target is itself."""
    return Paths(
        targets=np.arange(size, dtype=np.int32)[:, None],
        labels=np.ones((size, 1), np.float32),
        lengths=np.ones(size, np.int32),
    )


def _huffman_tree(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's parent, which is -1 for the root, and its side under it. The words are the first nodes."""
    nodes = 2 * len(counts) - 1
    parents = np.full(nodes, -1)
    sides = np.zeros(nodes, np.float32)
    heap = [(max(count, 1), node) for node, count in enumerate(counts.tolist())]
    heapq.heapify(heap)
    for node in range(len(counts), nodes):
        left_count, left = heapq.heappop(heap)
        right_count, right = heapq.heappop(heap)
        parents[left] = parents[right] = node
        sides[right] = 1
        heapq.heappush(heap, (left_count + right_count, node))
    return parents, sides


def huffman_paths(counts: np.ndarray) -> Paths:
    """The inner nodes from each word up to the root, labelled by the side that the word is on."""
    parents, sides = _huffman_tree(counts)
    at = np.arange(len(counts))
    targets, labels = [], []
    while (parents[at] >= 0).any():
        targets.append(parents[at] - len(counts))  # Negative once a word has reached the root.
        labels.append(sides[at])
        at = np.where(parents[at] >= 0, parents[at], at)
    nodes = np.stack(targets, axis=1)
    return Paths(
        targets=nodes.clip(0).astype(np.int32),
        labels=np.stack(labels, axis=1),
        lengths=(nodes >= 0).sum(axis=1, dtype=np.int32),
    )
