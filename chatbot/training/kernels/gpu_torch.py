"""The skip-gram kernel in plain torch, for GPUs without Triton."""

import torch

from chatbot.training.kernels.reference import Tables, Text

ROWS = 32


def train(tables: Tables, text: Text, window: int, negatives: int, at_once: int, lr_from: float, lr_to: float) -> None:
    """As `reference.train`, with `at_once` tiles in each batch."""
    (tiles, shared), words, device = text.noise.shape, len(text.ids), text.ids.device
    row, column = torch.arange(ROWS, device=device), torch.arange(-window, ROWS + window, device=device)
    distance = (column - row[:, None]).abs()
    closeness = (window + 1 - distance).clamp(min=0) * (distance > 0) / window
    turns = -(-tiles // at_once)
    for turn in range(turns):
        tile = torch.arange(turn, tiles, turns, device=device)
        place = tile[:, None] * ROWS + column
        clamped = place.clamp(0, words - 1)
        band, sentence, inside = text.ids[clamped], text.sentences[clamped], place == clamped
        centres, targets = band[:, window:-window], torch.cat([band, text.noise[tile]], dim=1)
        same = (
            (sentence[:, window:-window, None] == sentence[:, None]) & inside[:, window:-window, None] & inside[:, None]
        )
        pull = closeness * same
        a, b = tables.centres[centres], tables.contexts[targets]
        near, noise = torch.sigmoid(a @ b.mT).split([len(column), shared], dim=2)
        step = torch.cat([(1 - near) * pull, -noise * pull.sum(dim=2, keepdim=True) * (negatives / shared)], dim=2)
        step *= lr_from + (lr_to - lr_from) * turn / turns
        tables.centres.index_add_(0, centres.flatten(), (step @ b * tables.centre_rates[centres, None]).flatten(0, 1))
        tables.contexts.index_add_(
            0, targets.flatten(), (step.mT @ a * tables.context_rates[targets, None]).flatten(0, 1)
        )
