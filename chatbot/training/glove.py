"""GloVe (Pennington et al. 2014): weighted least squares on the logarithms of co-occurrence counts, with AdaGrad.

The table holds the words' rows and then the contexts'. A word's vector is the sum of its two.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.encoders.folder import Arrays, Model
from chatbot.errors import ChatbotError
from chatbot.training import cooccurrence
from chatbot.training.cooccurrence import CELL
from chatbot.training.trainer import Job, Trainer

# Counts from here up have the full weight. The paper's 100 is for billions of words; its demo uses 10.
FULL_WEIGHT = 10
CELLS_PER_STEP, GPU_CELLS_AT_ONCE = 1 << 21, 1 << 16
HELD_OUT = 10_000


class Glove(Trainer):
    table: Any
    squares: Any

    def __init__(self, job: Job, shards: list[Path] | None = None) -> None:
        super().__init__(job)
        self.size, dim = len(job.corpus.tokenizer), job.dim(128)
        self.epochs, self.lr = job.epochs(100e6, 15, 50), job.settings.lr or 0.05
        self.shards = {path: path.stat().st_size // CELL.itemsize for path in shards or cooccurrence.counted(job)}
        if (cells := sum(self.shards.values())) < 100:
            raise ChatbotError(f"{job.files[0]}: too few different pairs of words")
        self.held_out = min(HELD_OUT, min(self.shards.values()) // 200)
        self.step_size = min(CELLS_PER_STEP, 1 + cells // (8 * job.cluster.size))
        table = (job.random().random((2 * self.size, dim + 1), np.float32) - 0.5) / dim
        if (inherited := job.inherited("table")) is not None:
            table[: len(inherited), :dim] = table[self.size : self.size + len(inherited), :dim] = inherited / 2
        self.restore({"table": table, "squares": np.ones_like(table)})

    def place(self, array: np.ndarray) -> Any:
        if self.job.cluster.device == "cpu":
            return np.ascontiguousarray(array)
        import torch

        return torch.tensor(np.ascontiguousarray(array), device=self.job.cluster.device)

    def learn(self, cells: np.ndarray, lr: float) -> float:
        counts = np.ascontiguousarray(cells["count"])
        rows, columns = self.place(cells["row"]), self.place(cells["column"] + self.size)
        parts = rows, columns, self.place(np.log(counts)), self.place(np.minimum(counts / FULL_WEIGHT, 1) ** 0.75)
        if self.job.cluster.device == "cpu":
            from chatbot.training.kernels import glove_cpu

            return glove_cpu.train(self.table, self.squares, *parts, lr)
        from chatbot.training.kernels import glove_torch

        return glove_torch.train(self.table, self.squares, *parts, lr, min(GPU_CELLS_AT_ONCE, 1 + self.step_size // 32))

    def batches(self, epoch: int) -> Iterator[tuple[tuple[Path, int], float]]:
        total = sum(self.shards.values()) - self.held_out * len(self.shards)
        starts = [
            (path, start)
            for path, cells in self.shards.items()
            for start in range(self.held_out, cells, self.step_size)
        ]
        for path, start in (starts[at] for at in self.job.random(2, epoch).permutation(len(starts))):
            yield (path, start), min(self.step_size, self.shards[path] - start) / total

    def learn_part(self, path: Path, start: int) -> float:
        cluster, cells = self.job.cluster, np.fromfile(path, CELL, self.step_size, offset=start * CELL.itemsize)
        threads = cluster.threads if cluster.device == "cpu" else 1
        with ThreadPoolExecutor(threads) as pool:
            return sum(pool.map(lambda part: self.learn(part, self.lr), np.array_split(cells, threads))) / len(cells)

    def step(self, batch: tuple[Path, int], start: float, end: float) -> float:
        loss = self.learn_part(*batch)
        if self.job.cluster.size > 1:
            self.job.cluster.merge(self.table, self.merged)
        return loss

    def held_out_loss(self) -> float | None:
        squares, self.squares = self.squares, self.squares * 1  # Measuring must not feed AdaGrad.
        loss = (
            self.learn(np.fromfile(next(iter(self.shards)), CELL, self.held_out), 0.0) / self.held_out
            if self.held_out
            else None
        )
        self.squares = squares
        return loss

    def state(self) -> Arrays:
        arrays = {"table": self.table, "squares": self.squares}
        return (
            arrays
            if self.job.cluster.device == "cpu"
            else {name: array.cpu().numpy() for name, array in arrays.items()}
        )

    def restore(self, state: Arrays) -> None:
        self.table, self.squares = self.place(state["table"]), self.place(state["squares"])
        self.merged = self.table * 1 if self.job.cluster.size > 1 else None

    def vectors(self) -> np.ndarray:
        table = self.state()["table"]
        return table[: self.size, :-1] + table[self.size :, :-1]

    def export(self) -> Model:
        return self.averaged(self.vectors())
