"""Vectors are compared by cosine, so they are kept at length 1."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """A vector of zeros stays so."""
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-30)
