"""The second half of a word model: what a prediction of a word is scored against."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chatbot.training.kernels.prediction.paths import Paths, direct_paths, huffman_paths
from chatbot.training.models.shared.word_settings import WordSettings


class Loss(NamedTuple):
    """A logistic loss on each target of the word's path, and on each of `negatives` noise words."""

    paths: Paths
    negatives: int


def negative_sampling(settings: WordSettings, counts: np.ndarray) -> Loss:
    return Loss(direct_paths(len(counts)), settings.negatives)


def hierarchical_softmax(settings: WordSettings, counts: np.ndarray) -> Loss:
    return Loss(huffman_paths(counts), negatives=0)


LOSSES: dict[str, Callable[[WordSettings, np.ndarray], Loss]] = {
    "negative": negative_sampling,
    "hierarchical": hierarchical_softmax,
}
