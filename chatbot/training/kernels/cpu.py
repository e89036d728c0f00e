"""The skip-gram kernel in numba. Threads update the tables without locks, as in word2vec."""

import numpy as np

from chatbot.training.kernels.lanes import LANES, add_product, aligned_zeros, fetch_ahead, gather, inlined, kernel
from chatbot.training.kernels.reference import Tables, Text

ROWS = LANES
F = np.float32


@inlined
def sigmoid(x: np.float32) -> np.float32:
    """A Padé approximation, within 1e-4, so that the loop around it vectorises."""
    half = min(max(x * F(0.5), F(-4.9)), F(4.9))
    square = half * half
    top = half * (F(135135) + square * (F(17325) + square * (F(378) + square)))
    bottom = F(135135) + square * (F(62370) + square * (F(3150) + square * F(28)))
    return F(0.5) + F(0.5) * top / bottom


@kernel
def subsample(tokens: np.ndarray, keep: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Keep each word with its chance. Return the ids and their sentences' numbers."""
    ids, sentences = np.empty_like(tokens), np.empty_like(tokens)
    state, kept, sentence = np.uint64(seed), 0, 0
    for token in tokens:
        if token < 0:
            sentence += 1
            continue
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        ids[kept], sentences[kept] = token, sentence
        kept += F(state >> np.uint64(40)) < keep[token] * F(1 << 24)
    return ids[:kept], sentences[:kept]


@kernel
def train(tables: Tables, text: Text, window: int, negatives: int, lr_from: float, lr_to: float) -> None:
    """As `reference.train` with tiles of ROWS. A tile's targets must number a multiple of `lanes.GROUP`."""
    ids, sentences, noise = text
    width, (tiles, shared), last = tables.centres.shape[1], noise.shape, len(ids) - 1
    band = ROWS + 2 * window
    columns = band + shared
    a, a_turned, b = aligned_zeros(ROWS, width), aligned_zeros(width, ROWS), aligned_zeros(columns, width)
    steps, closeness = aligned_zeros(columns, ROWS), aligned_zeros(band, ROWS)
    for column in range(band):
        for row in range(ROWS):
            if 0 < abs(column - window - row) <= window:
                closeness[column, row] = (window + 1 - abs(column - window - row)) / window
    centres, targets = np.zeros(ROWS, np.int64), np.zeros(columns, np.int64)
    centre_sentence, pull = np.zeros(ROWS, np.int32), np.zeros(ROWS, F)
    in_order, ones = np.arange(columns), np.ones(columns, F)

    for tile in range(tiles):
        start, lr = tile * ROWS, F(lr_from + (lr_to - lr_from) * tile / tiles)
        for row in range(ROWS):
            centres[row] = ids[min(start + row, last)]
            centre_sentence[row] = sentences[start + row] if start + row <= last else -1
            pull[row] = 0
        for column in range(band):
            targets[column] = ids[min(max(start - window + column, 0), last)]
        for column in range(shared):
            targets[band + column] = noise[tile, column]
        gather(tables.centres, centres, a)
        gather(tables.contexts, targets, b)
        for d in range(width):
            for row in range(ROWS):
                a_turned[d, row] = a[row, d]
        steps[:] = 0
        add_product(steps, in_order, ones, b, width, 1, a_turned)

        for column in range(band):
            place = start - window + column
            sentence = sentences[place] if 0 <= place <= last else np.int32(-2)
            for row in range(ROWS):
                weight = closeness[column, row] * lr if centre_sentence[row] == sentence else F(0)
                pull[row] += weight
                steps[column, row] = weight * (F(1) - sigmoid(steps[column, row]))
            if column < ROWS:
                fetch_ahead(tables.centres, ids[min(start + ROWS + column, last)])
                fetch_ahead(tables.contexts, ids[min(start + ROWS + window + column, last)])
        push = F(-negatives / shared)
        for column in range(band, columns):
            for row in range(ROWS):
                steps[column, row] = push * pull[row] * sigmoid(steps[column, row])
            fetch_ahead(tables.contexts, noise[min(tile + 1, tiles - 1), column - band])
        add_product(tables.contexts, targets, tables.context_rates, steps, ROWS, 1, a)
        add_product(tables.centres, centres, tables.centre_rates, steps, 1, ROWS, b)
