"""The mean of some input rows predicts a word, written to be read. Each kernel is tested against it.

| Model     | Inputs for a word                |
|-----------|----------------------------------|
| skip-gram | each neighbour, one at a time    |
| CBOW      | its neighbours together          |
| PV-DM     | its neighbours and its paragraph |
| PV-DBOW   | its paragraph                    |

The targets are the word and its noise words, or the nodes on its path through a Huffman tree. As in word2vec, each
input gets the whole gradient of the mean.
"""

from typing import Any, NamedTuple

import numpy as np

from chatbot.training.kernels.prediction.paths import Paths

NO_PARAGRAPH = -1


class Examples(NamedTuple):
    """For each word: its sentence, how far its window reaches, its paragraph's row, and its noise words."""

    ids: Any
    sentences: Any
    reach: Any
    paragraphs: Any
    noise: Any


def _input_groups(examples: Examples, at: int, separately: bool) -> list[list[int]]:
    distance = np.abs(np.arange(len(examples.ids)) - at)
    is_near = (distance > 0) & (distance <= examples.reach[at]) & (examples.sentences == examples.sentences[at])
    rows = examples.ids[is_near].tolist()
    if examples.paragraphs[at] != NO_PARAGRAPH:
        rows.append(examples.paragraphs[at])
    if separately:
        return [[row] for row in rows]
    return [rows] if rows else []


def train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    examples: Examples,
    paths: Paths,
    separately: bool,
    lr_from: float,
    lr_to: float,
) -> float:
    """`separately` makes each neighbour an example of its own. Return the mean loss."""
    losses = []
    for at, word in enumerate(examples.ids):
        lr = lr_from + (lr_to - lr_from) * at / len(examples.ids)
        length = paths.lengths[word]
        targets = np.concatenate([paths.targets[word, :length], examples.noise[at]])
        labels = np.concatenate([paths.labels[word, :length], np.zeros_like(examples.noise[at])])
        for rows in _input_groups(examples, at, separately):
            hidden = inputs[rows].mean(axis=0)
            scores = outputs[targets] @ hidden
            losses.append(np.logaddexp(0, np.where(labels, -scores, scores)).sum())
            steps = lr * (labels - 1 / (1 + np.exp(-scores)))
            np.add.at(inputs, rows, steps @ outputs[targets])
            np.add.at(outputs, targets, steps[:, None] * hidden)
    return float(np.mean(losses)) if losses else 0.0
