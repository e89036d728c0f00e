"""What a trainer asks of the tables, whichever device they are on."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chatbot.training.data.token_file import TokenFile


class TokenRun(NamedTuple):
    """Some blocks of the corpus after subsampling, on the tables' device."""

    blocks: np.ndarray
    ids: Any
    sentences: Any  # The number of each word's sentence.
    seed: int


# Takes a run, and the learning rates at its start and at its end.
Learn = Callable[[TokenRun, float, float], object]


class WordTables(ABC):
    """Words as inputs (`centres`) and as targets (`contexts`). Rows may be padded with zeros beyond `dim`."""

    centres: Any
    contexts: Any
    dim: int
    tokens_per_step: int

    @abstractmethod
    def feed(
        self, corpus: TokenFile, blocks: np.ndarray, seed: int, lr_from: float, lr_to: float, learn: Learn
    ) -> None:
        """Subsample the blocks' words and hand them to `learn`."""

    @abstractmethod
    def place(self, array: np.ndarray) -> Any:
        """The array on the tables' device."""

    @abstractmethod
    def rows(self, ids: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """These words' centre and context vectors."""

    def assign(self, centres: np.ndarray, contexts: np.ndarray) -> None:
        self.centres[:, : self.dim] = self.place(centres)
        self.contexts[:, : self.dim] = self.place(contexts)
