"""GloVe's AdaGrad step, written to be read. Each kernel is tested against it.

A row of the table is a vector and then its bias. `squares` has the same shape, and sums the squared gradients.
"""

from typing import Any, NamedTuple

import numpy as np

VECTOR = slice(None, -1)
BIAS = -1


class Cells(NamedTuple):
    """For each pair: its word's and its context's row in the table, the logarithm of its count, and its weight."""

    words: Any
    contexts: Any
    targets: Any
    weights: Any


def train(table: np.ndarray, squares: np.ndarray, cells: Cells, lr: float) -> float:
    """One cell at a time. Return the sum of the weighted squared errors."""
    loss = 0.0
    for word, context, target, weight in zip(*cells, strict=True):
        error = table[word, VECTOR] @ table[context, VECTOR] + table[word, BIAS] + table[context, BIAS] - target
        loss += weight * error**2
        gradients = weight * error * np.array([[*table[context, VECTOR], 1], [*table[word, VECTOR], 1]])
        squares[[word, context]] += gradients**2
        table[[word, context]] -= lr * gradients / np.sqrt(squares[[word, context]])
    return float(loss)
