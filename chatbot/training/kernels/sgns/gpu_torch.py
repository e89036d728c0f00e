"""The skip-gram kernel in plain torch, for GPUs without Triton."""

import math

import torch

from chatbot.training.kernels.sgns.reference import Tables, Text

ROWS = 32


def train(tables: Tables, text: Text, window: int, negatives: int, at_once: int, lr_from: float, lr_to: float) -> None:
    """As `reference.train`, with `at_once` tiles in each batch."""
    tiles, shared = text.noise.shape
    device = text.ids.device
    row = torch.arange(ROWS, device=device)
    column = torch.arange(-window, ROWS + window, device=device)
    middle = slice(window, -window)  # The centres, within a tile's band of neighbours.
    distance = (column - row[:, None]).abs()
    closeness = (window + 1 - distance).clamp(min=0) * (distance > 0) / window
    turns = math.ceil(tiles / at_once)
    for turn in range(turns):
        tile = torch.arange(turn, tiles, turns, device=device)
        place = tile[:, None] * ROWS + column
        clamped = place.clamp(0, len(text.ids) - 1)
        inside = place == clamped
        band = text.ids[clamped]
        sentence = text.sentences[clamped]
        same_sentence = sentence[:, middle, None] == sentence[:, None]
        pull = closeness * (same_sentence & inside[:, middle, None] & inside[:, None])

        centres = band[:, middle]
        targets = torch.cat([band, text.noise[tile]], dim=1)
        a, b = tables.centres[centres], tables.contexts[targets]
        near, noise = torch.sigmoid(a @ b.mT).split([len(column), shared], dim=2)
        step = torch.cat([(1 - near) * pull, -noise * pull.sum(dim=2, keepdim=True) * (negatives / shared)], dim=2)
        step *= lr_from + (lr_to - lr_from) * turn / turns
        to_centres = step @ b * tables.centre_rates[centres, None]
        to_contexts = step.mT @ a * tables.context_rates[targets, None]
        tables.centres.index_add_(0, centres.flatten(), to_centres.flatten(0, 1))
        tables.contexts.index_add_(0, targets.flatten(), to_contexts.flatten(0, 1))
