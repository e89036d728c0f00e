"""GloVe's AdaGrad step in torch, for a GPU."""

import torch
from torch import Tensor


def train(
    table: Tensor,
    squares: Tensor,
    rows: Tensor,
    columns: Tensor,
    targets: Tensor,
    weights: Tensor,
    lr: float,
    at_once: int,
) -> float:
    """As `glove_cpu.train`, which it equals when `at_once` is 1."""
    loss = torch.zeros((), device=table.device)
    for row, column, target, weight in zip(
        *(part.split(at_once) for part in (rows, columns, targets, weights)), strict=True
    ):
        words, contexts = table[row], table[column]
        error = (words[:, :-1] * contexts[:, :-1]).sum(dim=1) + words[:, -1] + contexts[:, -1] - target
        loss += (weight * error**2).sum()
        words[:, -1] = contexts[:, -1] = 1
        used, places = torch.cat([row, column]).unique(return_inverse=True)
        gradients = torch.cat([contexts, words]) * (weight * error).repeat(2)[:, None]
        gradient = table.new_zeros(len(used), table.shape[1]).index_add_(0, places, gradients)
        squares[used] += gradient**2
        table[used] -= lr * gradient / squares[used].sqrt()
    return loss.item()
