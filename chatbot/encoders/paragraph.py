"""Infer a paragraph vector for new text, with the trained tables held still.

Each step takes the whole gradient, from zero and with a fixed set of noise words, so the result never varies.
"""

from typing import NamedTuple

import numpy as np

from chatbot.encoders.base import TokenEncoder
from chatbot.encoders.folder import Model

STEPS = 12
RATE = 0.05
FULL_RATE_WORDS = 8  # The gradient sums over the words, so a longer text takes smaller steps.


class Objective(NamedTuple):
    """What inference must repeat of training. Models store it as the array "shape", in this order."""

    window: int  # 0 for PV-DBOW.
    negatives: int


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(scores / 2)


class ParagraphEncoder(TokenEncoder):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        objective = Objective(*model.arrays["shape"].tolist())
        self.window = objective.window
        self.outputs = "contexts" if self.window else "table"
        self.noise = model.rows(self.outputs, model.arrays["noise"])
        self.noise_weight = objective.negatives / len(self.noise)

    def _neighbours(self, ids: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weighted sum of each word's neighbours, and the factor that averages them with the paragraph."""
        if not self.window:
            # PV-DBOW has none, so all its words share one hidden vector.
            return np.zeros((1, 1, self.dim), np.float32), np.ones((1, 1, 1), np.float32)
        distance = np.abs(np.arange(len(ids))[:, None] - np.arange(len(ids)))
        closeness = ((self.window + 1 - distance).clip(0) * (distance > 0) / self.window).astype(np.float32)
        summed = np.tensordot(closeness, self.embed(ids) * kept, 1)
        neighbours = np.tensordot(closeness, kept, 1)
        return summed, 1 / (1 + neighbours)

    def pool(self, ids: np.ndarray) -> np.ndarray:
        targets = self.model.rows(self.outputs, ids)
        # A word counts by the chance that subsampling would have kept it.
        kept = self.model.arrays["keep"][ids][..., None]
        context, share = self._neighbours(ids, kept)
        rate = RATE / np.maximum(kept.sum(axis=0) / FULL_RATE_WORDS, 1)
        vectors = np.zeros((ids.shape[1], self.dim), np.float32)
        for _ in range(STEPS):
            hidden = (context + vectors) * share
            pull = (1 - _sigmoid((hidden * targets).sum(axis=2, keepdims=True))) * targets
            push = _sigmoid(hidden.reshape(-1, self.dim) @ self.noise.T) @ self.noise * self.noise_weight
            vectors += rate * (kept * (pull - push.reshape(hidden.shape))).sum(axis=0)
        return vectors
