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
    repeat,
    spread,
    store,
    total,
)
from chatbot.training.kernels.prediction import Examples, Paths

AHEAD = 2


@kernel
def train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    examples: Examples,
    paths: Paths,
    separately: bool,
    lr_from: float,
    lr_to: float,
) -> float:
    """`separately` makes each neighbour an example of its own. At a rate of 0 it returns the mean loss."""
    ids, sentences, reach, paragraphs, noise = examples
    width, words, most = inputs.shape[1], len(ids), paths.targets.shape[1] + noise.shape[1] + LANES
    hidden, gradient, rows = aligned_zeros(1, width), aligned_zeros(1, width), np.zeros(2 * reach.max() + 1, np.int64)
    targets, labels, steps = np.zeros(most, np.int64), np.zeros(most, F), np.zeros(most, F)
    loss, measured = 0.0, 0
    for at in range(words):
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
                products = spread(0.0)
                for lane in range(0, width, LANES):
                    products = multiply_add(load(hidden, lane), load(outputs, targets[k] * width + lane), products)
                steps[k] = total(products)
            if lr == 0:
                measured += 1
                for k in range(length):
                    loss += np.logaddexp(0.0, steps[k] * (1 - 2 * labels[k]))
                continue
            for k in range(length + -length % LANES):
                steps[k] = lr * (labels[k] - sigmoid(steps[k]))
            for k in range(length):
                step, start = repeat(steps, k), targets[k] * width
                for lane in range(0, width, LANES):
                    row = load(outputs, start + lane)
                    add_scaled(gradient, lane, step, row)
                    store(outputs, start + lane, multiply_add(step, load(hidden, lane), row))
            for k in range(first, first + together):
                start = rows[k] * width
                for lane in range(0, width, LANES):
                    add_scaled(inputs, start + lane, spread(1.0), load(gradient, lane))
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
