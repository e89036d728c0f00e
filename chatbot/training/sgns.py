"""Skip-gram with negative sampling (Mikolov et al. 2013), a tile at a time: see `kernels.reference`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chatbot.encoders.folder import Arrays, Model
from chatbot.training.kernels import reference
from chatbot.training.kernels.backend import Backend, Sampling
from chatbot.training.trainer import Job, Trainer

# Past this many weighted targets a word, a full step overshoots.
STABLE_LOAD = 55
LOSS_SAMPLE, HELD_OUT_SAMPLE = 512, 8192


def make_backend(job: Job, centres: np.ndarray, contexts: np.ndarray, sampling: Sampling) -> Backend:
    if job.cluster.device == "cpu":
        from chatbot.training.kernels.cpu_backend import CpuBackend

        return CpuBackend(centres, contexts, sampling, job.cluster.threads)
    from chatbot.training.kernels.gpu_backend import GpuBackend

    return GpuBackend(centres, contexts, sampling, job.cluster.device)


class SkipGram(Trainer):
    extra_rows = 0  # Of the first table, after the words'.

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        job.require_neighbours()
        settings, size, dim = job.settings, len(job.corpus.tokenizer), job.dim(128)
        self.epochs = job.epochs(20e6, 5, 50)
        # A trained model needs only a nudge; the full rate would erase it.
        self.lr = settings.lr or self.default_lr() * (0.4 if job.start else 1)
        tables = {"table": (job.random().random((size + self.extra_rows, dim), np.float32) - 0.5) * (2 / dim)}
        tables["contexts"] = np.zeros((size, dim), np.float32)
        for name, table in tables.items():
            if (inherited := job.inherited(name)) is not None:
                table[: len(inherited)] = inherited
        self.sampling = Sampling(job.corpus.counts, settings.sample, settings.window, settings.negatives, job.random(1))
        self.backend = make_backend(job, tables["table"], tables["contexts"], self.sampling)
        self.merged = self.backend.snapshot() if job.cluster.size > 1 else []

    def default_lr(self) -> float:
        return 0.05 * min(1, STABLE_LOAD / ((self.job.settings.window + 1) * self.job.settings.negatives))

    def learn(self, blocks: np.ndarray, ids: Any, sentences: Any, seed: int, lr_from: float, lr_to: float) -> object:
        return self.backend.skip_gram(blocks, ids, sentences, seed, lr_from, lr_to)

    def batches(self, epoch: int) -> Iterator[tuple[tuple[np.ndarray, int], float]]:
        corpus, processes, random = self.job.corpus, self.job.cluster.size, self.job.random(2, epoch)
        tokens = self.backend.tokens_per_step
        if processes > 1:
            tokens = min(tokens, corpus.total // (8 * processes))
        for blocks, share in corpus.shuffled(random, tokens):
            yield (blocks, int(random.integers(1 << 62))), share

    def loss(self, blocks: np.ndarray, words: int) -> float:
        """Kernels take no logarithms, so the reference scores a sample."""
        text = self.sampling.sample_text(self.job.corpus.read(blocks), words)
        used, places = np.unique(np.concatenate([text.ids, text.noise.ravel()]), return_inverse=True)
        text = reference.Text(
            places[: len(text.ids)], text.sentences, places[len(text.ids) :].reshape(text.noise.shape)
        )
        return reference.loss(
            *self.backend.rows(used), text, self.sampling.window, self.sampling.negatives, Sampling.ROWS
        )

    def step(self, batch: tuple[np.ndarray, int], start: float, end: float) -> float:
        (blocks, seed), corpus = batch, self.job.corpus
        loss = self.loss(blocks[:4], LOSS_SAMPLE)
        self.backend.train(corpus, blocks, seed, self.lr * (1 - start), self.lr * max(1 - end, 1e-4), self.learn)
        for table, before in zip(self.backend.tables, self.merged, strict=False):
            self.job.cluster.merge(table, before)
        return loss

    def held_out_loss(self) -> float | None:
        corpus = self.job.corpus
        return self.loss(corpus.held_out, HELD_OUT_SAMPLE) if len(corpus.held_out) else None

    def state(self) -> Arrays:
        return dict(zip(("table", "contexts"), self.backend.rows(slice(None)), strict=True))

    def restore(self, state: Arrays) -> None:
        self.backend.assign(state["table"], state["contexts"])
        self.merged = self.merged and self.backend.snapshot()

    def export(self) -> Model:
        return self.averaged(np.ascontiguousarray(self.state()["table"]))

    def extras(self) -> Arrays:
        return {"contexts": self.state()["contexts"]}
