"""The two sentence encoders in torch. `chatbot.encoders` has their twins in NumPy."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chatbot.encoders.base import pair_ids
from chatbot.encoders.folder import Arrays


class Padded(NamedTuple):
    """ids[time, batch], padded at the end, and each sentence's length."""

    ids: np.ndarray
    lengths: np.ndarray


def pad_spans(tokens: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Padded:
    time = np.arange(max(1, lengths.max()))[:, None]
    return Padded(np.where(time < lengths, tokens.take(starts + time, mode="clip"), 0).astype(np.int64), lengths)


def pad_lists(token_lists: Sequence[Sequence[int]]) -> Padded:
    lengths = np.array([len(ids) for ids in token_lists])
    return pad_spans(np.fromiter(chain(*token_lists, [0]), np.int64), np.cumsum(lengths) - lengths, lengths)


class AverageNetwork(nn.Module):
    kind = "average"

    def __init__(self, vocabulary: int, dim: int, pairs: int, sparse: bool) -> None:
        super().__init__()
        self.table = nn.Embedding(vocabulary, dim, sparse=sparse)
        self.pairs = nn.Embedding(pairs, dim, sparse=sparse) if pairs else None
        nn.init.normal_(self.table.weight, std=0.1)
        if self.pairs:
            nn.init.zeros_(self.pairs.weight)

    def place(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.table.weight.device, non_blocking=True)

    def embed(self, batch: Padded) -> tuple[Tensor, Tensor]:
        """rows[time, batch, dim], and where they are not padding."""
        rows = self.table(self.place(batch.ids))
        if self.pairs:
            rows = rows + self.pairs(self.place(pair_ids(batch.ids, self.pairs.num_embeddings)))
        return rows, self.place(np.arange(len(batch.ids))[:, None, None] < batch.lengths[:, None])

    def forward(self, batch: Padded) -> Tensor:
        return self.pool(batch, *self.embed(batch))

    def pool(self, batch: Padded, rows: Tensor, real: Tensor) -> Tensor:
        return (rows * real).sum(dim=0)

    def arrays(self) -> Arrays:
        """The weights under the names that a model folder uses. On a CPU they share the network's memory."""
        renamed = {"table.weight": "table", "pairs.weight": "pairs"}
        return {renamed.get(name, name): value.cpu().numpy() for name, value in self.state_dict().items()}


class GruNetwork(AverageNetwork):
    """Two one-way GRUs in place of a bidirectional one: padding then needs no packing, which is slow on a CPU."""

    kind = "gru"

    def __init__(self, vocabulary: int, dim: int, pairs: int, sparse: bool, hidden: int) -> None:
        super().__init__(vocabulary, dim, pairs, sparse)
        width = dim + 2 * hidden
        self.ahead, self.back = nn.GRU(dim, hidden), nn.GRU(dim, hidden)
        self.gate, self.mix = nn.Linear(width, 1), nn.Linear(width, dim)
        self.widen, self.narrow = nn.Linear(width, width), nn.Linear(width, dim)
        # It starts as the plain mean of its table, so a trained table is a good start.
        for parameter in (*self.gate.parameters(), *self.mix.parameters(), *self.narrow.parameters()):
            nn.init.zeros_(parameter)

    @staticmethod
    def narrowed(rows: Tensor) -> Tensor:
        """Under autocast, a GRU keeps its state in the type of its input."""
        device = rows.device.type
        return rows.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else rows

    def pool(self, batch: Padded, rows: Tensor, real: Tensor) -> Tensor:
        rows = self.narrowed(rows)
        steps, size = batch.ids.shape
        time = np.arange(steps)[:, None]
        mirror = self.place(
            (np.where(time < batch.lengths, batch.lengths - 1 - time, time) * size + np.arange(size)).ravel()
        )

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).unflatten(0, (steps, size))

        tokens = torch.cat([rows, self.ahead(rows)[0], reverse(self.back(reverse(rows))[0])], dim=2)
        gate = 2 * torch.sigmoid(self.gate(tokens)) * real
        mean = (gate * tokens).sum(dim=0).float() * self.place(
            np.maximum(batch.lengths, 1)[:, None].astype(np.float32) ** -0.5
        )
        return mean[:, : rows.shape[2]] + self.mix(mean) + self.narrow(torch.relu(self.widen(mean)))
