"""What the CPU and GPU skip-gram kernels share: subsampling, noise and the damping of frequent rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from chatbot.training.kernels.reference import Tables, Text
from chatbot.training.tokens import TokenFile

# A row that many tiles update at once, each from a stale copy, overshoots; about this many updates may count.
UPDATES_AT_ONCE = 4

# Takes the blocks, their subsampled ids, those words' sentence numbers, a seed and the first and last learning rate.
Learn = Callable[[np.ndarray, Any, Any, int, float, float], object]


class Sampling:
    ROWS = 16

    def __init__(
        self, counts: np.ndarray, sample: float, window: int, negatives: int, random: np.random.Generator
    ) -> None:
        self.window, self.negatives, self.total = window, negatives, int(counts.sum())
        share = np.maximum(counts, 1e-9) / self.total
        # In a vocabulary so small that every word is frequent, subsampling would leave nothing.
        sample = sample and max(sample, 0.1 / np.count_nonzero(counts))
        self.keep = np.minimum(np.sqrt(sample / share) + sample / share if sample else np.ones_like(share), 1).astype(
            np.float32
        )
        self.kept_share = share * self.keep / (share * self.keep).sum()
        self.noise_share = share**0.75 / (share**0.75).sum()
        # Drawn once and shuffled, so that a kernel reads noise in order instead of missing the cache for each word.
        size = int(np.clip(32 * len(counts), 1 << 18, 1 << 25))
        bounds = np.rint(np.cumsum(self.noise_share) * size).astype(np.int64)
        self.noise = random.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(bounds, prepend=0)))

    def shared(self, rows: int, multiple: int) -> int:
        """Noise words a tile: more for a heavier load, and filling the tile's targets to a multiple."""
        wanted = int(np.clip((self.window + 1) * self.negatives / 2.5, 10, 48))
        return wanted + -(rows + 2 * self.window + wanted) % multiple

    def rates(self, words_at_once: int) -> tuple[np.ndarray, np.ndarray]:
        """The factor on each centre's and each context's learning rate."""
        shares = self.kept_share, self.kept_share + self.noise_share
        centres, contexts = (np.minimum(UPDATES_AT_ONCE / (s * words_at_once), 1).astype(np.float32) for s in shares)
        return centres, contexts

    def draw(self, tiles: int, shared: int, seed: int) -> np.ndarray:
        start, size = seed % len(self.noise), tiles * shared
        laps, rest = divmod(max(0, start + size - len(self.noise)), len(self.noise))
        return np.concatenate([self.noise[start : start + size], *[self.noise] * laps, self.noise[:rest]]).reshape(
            tiles, shared
        )

    def sample_text(self, tokens: np.ndarray, words: int) -> Text:
        """A fixed sample for measuring the loss."""
        tokens = tokens[: 16 * words]
        kept = np.flatnonzero((tokens >= 0) & (np.random.default_rng(0).random(len(tokens)) < self.keep[tokens]))[
            :words
        ]
        return Text(
            tokens[kept],
            np.cumsum(tokens < 0, dtype=np.int32)[kept],
            self.draw(-(-len(kept) // self.ROWS), self.ROWS, 0),
        )


class Backend(ABC):
    """Holds the tables where the kernel needs them. Their rows may be padded with zeros beyond `dim`."""

    tables: Tables
    tokens_per_step: int
    dim: int

    @abstractmethod
    def train(
        self, corpus: TokenFile, blocks: np.ndarray, seed: int, lr_from: float, lr_to: float, learn: Learn
    ) -> None:
        """Subsample the blocks' words and hand them to `learn`."""

    @abstractmethod
    def skip_gram(self, blocks: np.ndarray, ids: Any, sentences: Any, seed: int, lr_from: float, lr_to: float) -> None:
        """The tiled update."""

    def place(self, array: np.ndarray) -> Any:
        """The array on the tables' device."""
        return array

    @abstractmethod
    def rows(self, ids: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """These words' centre and context vectors."""

    @abstractmethod
    def assign(self, centres: np.ndarray, contexts: np.ndarray) -> None: ...

    def snapshot(self) -> list[Any]:
        """A copy of both tables, on their device."""
        return [self.tables.centres * 1, self.tables.contexts * 1]
