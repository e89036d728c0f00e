"""GloVe's AdaGrad step in numba."""

import numpy as np

from chatbot.training.kernels.glove.reference import Cells
from chatbot.training.kernels.lanes import F, fetch_ahead, inlined, kernel

AHEAD = 6  # How many cells ahead rows are fetched.
WORD, CONTEXT = 0, 1


@inlined
def _descend(
    table: np.ndarray,
    squares: np.ndarray,
    one: int,
    other: int,
    error: np.float32,
    dim: int,
    lr: np.float32,
    old: np.ndarray,
) -> None:
    for d in range(dim + 1):
        gradient = error * old[other, d]
        squares[one, d] += gradient * gradient
        table[one, d] -= lr * gradient / np.sqrt(squares[one, d])


@kernel
def train(table: np.ndarray, squares: np.ndarray, cells: Cells, lr: float) -> float:
    """As `reference.train`."""
    words, contexts, targets, weights = cells
    dim = table.shape[1] - 1
    loss = 0.0
    old = np.ones((2, dim + 1), F)  # Each side's vector before the step, with 1 for the bias's gradient.
    for at in range(len(words)):
        soon = min(at + AHEAD, len(words) - 1)
        for row in (words[soon], contexts[soon]):
            fetch_ahead(table, row)
            fetch_ahead(squares, row)
        # Unsigned, so that numba does not check for negative indexes.
        word, context = np.uintp(words[at]), np.uintp(contexts[at])
        error = table[word, dim] + table[context, dim] - targets[at]
        for d in range(dim):
            old[WORD, d], old[CONTEXT, d] = table[word, d], table[context, d]
            error += table[word, d] * table[context, d]
        loss += weights[at] * error * error
        _descend(table, squares, word, CONTEXT, weights[at] * error, dim, F(lr), old)
        _descend(table, squares, context, WORD, weights[at] * error, dim, F(lr), old)
    return loss
