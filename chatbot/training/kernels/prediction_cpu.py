"""`prediction`'s update in numba, an example at a time."""

import numpy as np

from chatbot.training.kernels.cpu import F, sigmoid
from chatbot.training.kernels.lanes import (
    LANES,
    add_scaled,
    aligned_zeros,
    fetch_ahead,
    inlined,
    kernel,
    load,
    multiply_add,
    spread,
    store,
    total,
)
from chatbot.training.kernels.prediction import Examples, Paths

AHEAD = 2
# Every path ends in the same few nodes, and threads that all write them spend their time passing cache lines. So each
# works on its own copy of the tree's top, and they average their changes every so many words.
TOP_NODES, MERGE_EVERY = 256, 1024


@inlined
def _dot(hidden: np.ndarray, table: np.ndarray, row: int) -> np.float32:
    products, width = spread(0.0), table.shape[1]
    for lane in range(0, width, LANES):
        products = multiply_add(load(hidden, lane), load(table, row * width + lane), products)
    return total(products)


@inlined
def _update(hidden: np.ndarray, gradient: np.ndarray, table: np.ndarray, row: int, step: np.float32) -> None:
    width = table.shape[1]
    for lane in range(0, width, LANES):
        old = load(table, row * width + lane)
        add_scaled(gradient, lane, spread(step), old)
        store(table, row * width + lane, multiply_add(spread(step), load(hidden, lane), old))


@kernel
def _merge(shared: np.ndarray, own: np.ndarray, before: np.ndarray, threads: int) -> None:
    for row in range(len(own)):
        for d in range(own.shape[1]):
            shared[row, d] += (own[row, d] - before[row, d]) * F(1 / threads)
            own[row, d] = before[row, d] = shared[row, d]


@kernel
def train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    examples: Examples,
    paths: Paths,
    separately: bool,
    lr_from: float,
    lr_to: float,
    threads: int,
) -> float:
    """`separately` makes each neighbour an example of its own. At a rate of 0 it returns the mean loss."""
    ids, sentences, reach, paragraphs, noise = examples
    width, words, most = inputs.shape[1], len(ids), paths.targets.shape[1] + noise.shape[1] + LANES
    hidden, gradient, rows = aligned_zeros(1, width), aligned_zeros(1, width), np.zeros(2 * reach.max() + 1, np.int64)
    targets, labels, steps = np.zeros(most, np.int64), np.zeros(most, F), np.zeros(most, F)
    first_top = max(len(outputs) - TOP_NODES, 0) if noise.shape[1] == 0 else len(outputs)
    top, top_before = aligned_zeros(len(outputs) - first_top, width), aligned_zeros(len(outputs) - first_top, width)
    loss, measured = 0.0, 0
    for at in range(words):
        if at % MERGE_EVERY == 0:
            _merge(outputs[first_top:], top, top_before, threads)
        lr, count, length = F(lr_from + (lr_to - lr_from) * at / words), 0, paths.lengths[ids[at]]
        for near in range(max(at - reach[at], 0), min(at + reach[at] + 1, words)):
            rows[count] = ids[near]
            count += near != at and sentences[near] == sentences[at]
        rows[count] = paragraphs[at]
        count += paragraphs[at] >= 0
        for k in range(length):
            targets[k], labels[k] = paths.targets[ids[at], k], paths.labels[ids[at], k]
        for k in range(noise.shape[1]):
            targets[length + k], labels[length + k] = noise[at, k], 0
        length += noise.shape[1]
        _fetch(inputs, outputs, ids, noise, paths.targets, at)

        together = 1 if separately else max(count, 1)
        for first in range(0, count, together):
            # The lanes are the inner loop throughout: its length is constant, so the branch is always predicted.
            share = spread(1 / together)
            for lane in range(0, width, LANES):
                store(hidden, lane, spread(0.0))
                store(gradient, lane, spread(0.0))
            for k in range(first, first + together):
                start = rows[k] * width
                for lane in range(0, width, LANES):
                    add_scaled(hidden, lane, share, load(inputs, start + lane))
            for k in range(length):
                row = targets[k]
                steps[k] = _dot(hidden, outputs, row) if row < first_top else _dot(hidden, top, row - first_top)
            if lr == 0:
                measured += 1
                for k in range(length):
                    loss += np.logaddexp(0.0, steps[k] * (1 - 2 * labels[k]))
                continue
            for k in range(length + -length % LANES):
                steps[k] = lr * (labels[k] - sigmoid(steps[k]))
            for k in range(length):
                if targets[k] < first_top:
                    _update(hidden, gradient, outputs, targets[k], steps[k])
                else:
                    _update(hidden, gradient, top, targets[k] - first_top, steps[k])
            for k in range(first, first + together):
                start = rows[k] * width
                for lane in range(0, width, LANES):
                    add_scaled(inputs, start + lane, spread(1.0), load(gradient, lane))
    _merge(outputs[first_top:], top, top_before, threads)
    return loss / max(measured, 1)


@inlined
def _fetch(
    inputs: np.ndarray, outputs: np.ndarray, ids: np.ndarray, noise: np.ndarray, targets: np.ndarray, at: int
) -> None:
    """The rows that will soon be needed and are least likely to be in the cache."""
    soon = min(at + AHEAD, len(ids) - 1)
    fetch_ahead(inputs, ids[min(at + 8, len(ids) - 1)])
    for k in range(min(targets.shape[1], 4)):
        fetch_ahead(outputs, targets[ids[soon], k])
    for k in range(noise.shape[1]):
        fetch_ahead(outputs, noise[soon, k])
