"""CBOW (Mikolov et al. 2013): the mean of the context predicts the centre word. Also skip-gram with a Huffman tree."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from chatbot.training.kernels.prediction import Examples, Paths, direct_paths, huffman_paths
from chatbot.training.sgns import SkipGram
from chatbot.training.trainer import Job

GPU_EXAMPLES_AT_ONCE = 16_384


class Cbow(SkipGram):
    """It keeps skip-gram's tables, batches and subsampling, and swaps the update."""

    separately = False

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.window, self.hierarchical = job.settings.window, job.settings.loss == "hierarchical"
        paths = huffman_paths(job.corpus.counts) if self.hierarchical else direct_paths(len(job.corpus.tokenizer))
        self.paths = Paths(*map(self.backend.place, paths))
        self.kernel: Callable[..., float]
        if job.cluster.device == "cpu":
            from chatbot.training.kernels import prediction_cpu

            self.kernel = partial(prediction_cpu.train, threads=job.cluster.threads)
        else:
            from chatbot.training.kernels import prediction_torch

            self.kernel = partial(
                prediction_torch.train, at_once=int(np.clip(job.corpus.total // 1000, 16, GPU_EXAMPLES_AT_ONCE))
            )

    def default_lr(self) -> float:
        return 0.025 if self.separately else 0.05

    def paragraphs(self, blocks: np.ndarray) -> np.ndarray | None:
        """The row of each sentence's paragraph, for the models that have them."""
        return None

    def learn(self, blocks: np.ndarray, ids: Any, sentences: Any, seed: int, lr_from: float, lr_to: float) -> float:
        place, random, rows = self.backend.place, np.random.default_rng(seed), self.paragraphs(blocks)
        reach = random.integers(min(1, self.window), self.window + 1, len(ids), np.int32)
        noise = self.sampling.draw(len(ids), 0 if self.hierarchical else self.sampling.negatives, seed)
        paragraphs = place(np.full(len(ids), -1, np.int32)) if rows is None else place(rows)[sentences]
        examples = Examples(ids, sentences, place(reach), paragraphs, place(noise))
        return self.kernel(*self.backend.tables[:2], examples, self.paths, self.separately, lr_from, lr_to)

    def loss(self, blocks: np.ndarray, words: int) -> float:
        ids, sentences, _ = self.sampling.sample_text(self.job.corpus.read(blocks), words)
        return (
            self.learn(blocks, self.backend.place(ids), self.backend.place(sentences), 0, 0.0, 0.0) if len(ids) else 0.0
        )


class HierarchicalSkipGram(Cbow):
    separately = True
