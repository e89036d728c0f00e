"""What a model must provide for the shared loop to train it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.encoders import encoder_of
from chatbot.encoders.folder import Arrays, Model
from chatbot.errors import ChatbotError
from chatbot.training.cluster import Cluster
from chatbot.training.settings import Settings
from chatbot.training.tokens import TokenFile, sentence_lists

UNSUPERVISED_LEXICAL_WEIGHT = 0.6


@dataclass(frozen=True)
class Job:
    settings: Settings
    files: list[Path]
    corpus: TokenFile
    cluster: Cluster
    work: Path  # Scratch space that lasts until the model is written.
    labels: Path  # Where a teacher's labels are cached.
    start: Model | None = None
    start_extras: Arrays | None = None

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *stream])

    def dim(self, default: int) -> int:
        return self.start.dim if self.start else self.settings.dim or default

    def epochs(self, tokens: float, least: int, most: int) -> int:
        """Unless the user chose, enough passes to see about `tokens`."""
        return self.settings.epochs or min(max(round(tokens / self.corpus.total), least), most)

    def require_neighbours(self) -> None:
        """For the models that learn from words that stand together."""
        parts = (self.corpus.read(blocks) >= 0 for blocks, _ in self.corpus.shuffled(self.random(), 1 << 16))
        # A few pairs can come from one word that was split, as "to-morrow" is.
        if not any(4 * (is_word[1:] & is_word[:-1]).sum() > is_word.sum() for is_word in parts):
            raise ChatbotError(f"{self.files[0]}: too few words stand next to each other; it needs a sentence a line")

    def inherited(self, name: str) -> np.ndarray | None:
        """The array of this name in the model that training starts from."""
        if self.start and name in self.start.arrays:
            return self.start.floats(name)
        return (self.start_extras or {}).get(name)


class Trainer(ABC):
    epochs: int

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def batches(self, epoch: int) -> Iterator[tuple[Any, float]]:
        """Each batch with its share of the epoch: the same in every process, and again after a resume."""

    @abstractmethod
    def step(self, batch: Any, start: float, end: float) -> float:
        """Learn from a batch that lies from `start` to `end` of the whole run (0 to 1). Return its loss."""

    @abstractmethod
    def held_out_loss(self) -> float | None: ...

    @abstractmethod
    def state(self) -> Arrays:
        """All that a checkpoint needs."""

    @abstractmethod
    def restore(self, state: Arrays) -> None: ...

    @abstractmethod
    def export(self) -> Model: ...

    def extras(self) -> Arrays:
        """What `--from` needs and encoding does not."""
        return {}

    def centred(self, kind: str, arrays: Arrays) -> Model:
        """An unsupervised model, with the mean direction of its sentence vectors."""
        corpus = self.job.corpus
        arrays = {**arrays, "counts": corpus.counts}
        sample = sentence_lists(corpus.read(corpus.training[: max(4, 32_768 // corpus.block_size)]))
        vectors = encoder_of(Model(kind, corpus.tokenizer, arrays, 0)).encode_ids(sample)
        return Model(kind, corpus.tokenizer, {**arrays, "centre": vectors.mean(axis=0)}, UNSUPERVISED_LEXICAL_WEIGHT)

    def averaged(self, table: np.ndarray) -> Model:
        """Word vectors as a sentence encoder, with smooth inverse frequency weights (Arora et al. 2017)."""
        share = self.job.corpus.counts / self.job.corpus.total
        weight = 1e-3 / (1e-3 + share) / np.maximum(np.linalg.norm(table, axis=1), 1e-9)
        if not self.job.start:
            weight[share == 0] *= 1e-3  # Never trained, so noise.
        return self.centred("average", {"table": table, "weight": weight.astype(np.float32)})
