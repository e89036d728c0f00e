"""What a run hands to its trainer, beside the settings."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chatbot.files import replacing
from chatbot.training.loop.cluster import Cluster
from chatbot.training.loop.from_model import Start

# Each use of chance has a stream of its own, so that none shifts another.
NOISE_STREAM = 1
EPOCH_STREAM = 2
SPELLING_STREAM = 3


class Job(NamedTuple):
    files: list[Path]  # Unread: the trainer knows what they should hold.
    cluster: Cluster
    seed: int
    scratch: Path  # A folder that lasts until the model is written, through any resume.
    labels: Path  # Where a teacher's labels are cached.
    start: Start | None

    def random(self, *stream: int) -> np.random.Generator:
        """A fresh generator: the same numbers at each call, and in every process."""
        return np.random.default_rng([self.seed, *stream])

    def epoch_random(self, epoch: int) -> np.random.Generator:
        return self.random(EPOCH_STREAM, epoch)

    def inherited(self, name: str) -> np.ndarray | None:
        """The array of this name in the model that training starts from."""
        return self.start.array(name) if self.start else None

    def prepared(self, name: str, write: Callable[[Path], None]) -> list[Path]:
        """The files that `write` puts in a folder. One process on each machine calls it, once for a run."""
        folder = self.scratch / name
        if self.cluster.leads_node and not folder.exists():
            with replacing(folder) as draft:
                draft.mkdir()
                write(draft)
        self.cluster.wait()
        return sorted(folder.iterdir())
