"""GloVe's AdaGrad step in numba. A row ends with its bias."""

import numpy as np

from chatbot.training.kernels.cpu import F
from chatbot.training.kernels.lanes import fetch_ahead, inlined, kernel

AHEAD = 6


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
def train(
    table: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    lr: float,
) -> float:
    """One cell at a time. Return the sum of the weighted squared errors."""
    dim, loss = table.shape[1] - 1, 0.0
    old = np.ones((2, dim + 1), F)  # Each side's vector before the step, with 1 for the bias's gradient.
    for at in range(len(rows)):
        soon = min(at + AHEAD, len(rows) - 1)
        for row in (rows[soon], columns[soon]):
            fetch_ahead(table, row)
            fetch_ahead(squares, row)
        word, context = np.uintp(rows[at]), np.uintp(columns[at])
        error = table[word, dim] + table[context, dim] - targets[at]
        for d in range(dim):
            old[0, d], old[1, d] = table[word, d], table[context, d]
            error += table[word, d] * table[context, d]
        loss += weights[at] * error * error
        _descend(table, squares, word, 1, weights[at] * error, dim, F(lr), old)
        _descend(table, squares, context, 0, weights[at] * error, dim, F(lr), old)
    return loss
