"""Feeds the numba kernel from several threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chatbot.training.kernels import cpu
from chatbot.training.kernels.backend import Backend, Learn, Sampling
from chatbot.training.kernels.lanes import GROUP, LANES, aligned_zeros
from chatbot.training.kernels.reference import Tables, Text
from chatbot.training.tokens import TokenFile

TOKENS_PER_THREAD = 1 << 20
PARTS_PER_THREAD = 8


class CpuBackend(Backend):
    def __init__(self, centres: np.ndarray, contexts: np.ndarray, sampling: Sampling, threads: int) -> None:
        self.sampling, self.threads, self.dim = sampling, threads, centres.shape[1]
        self.tokens_per_step = threads * TOKENS_PER_THREAD
        first, second = (
            aligned_zeros.py_func(len(table), self.dim + -self.dim % LANES) for table in (centres, contexts)
        )
        self.tables = Tables(first, second, *sampling.rates(threads * cpu.ROWS))
        self.assign(centres, contexts)

    def train(
        self, corpus: TokenFile, blocks: np.ndarray, seed: int, lr_from: float, lr_to: float, learn: Learn
    ) -> None:
        sampling, parts = self.sampling, np.array_split(blocks, min(len(blocks), self.threads * PARTS_PER_THREAD))
        rates, seeds = (
            np.linspace(lr_from, lr_to, len(parts) + 1),
            np.random.default_rng(seed).integers(1 << 62, size=len(parts)),
        )

        def train_part(part: int) -> None:
            ids, sentences = cpu.subsample(corpus.read(parts[part]), sampling.keep, seeds[part])
            if len(ids):
                learn(parts[part], ids, sentences, seeds[part], rates[part], rates[part + 1])

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(train_part, range(len(parts))))

    def skip_gram(
        self, blocks: np.ndarray, ids: np.ndarray, sentences: np.ndarray, seed: int, lr_from: float, lr_to: float
    ) -> None:
        sampling = self.sampling
        noise = sampling.draw(-(-len(ids) // cpu.ROWS), sampling.shared(cpu.ROWS, GROUP), seed)
        cpu.train(self.tables, Text(ids, sentences, noise), sampling.window, sampling.negatives, lr_from, lr_to)

    def rows(self, ids: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        return self.tables.centres[ids, : self.dim], self.tables.contexts[ids, : self.dim]

    def assign(self, centres: np.ndarray, contexts: np.ndarray) -> None:
        self.tables.centres[:, : self.dim], self.tables.contexts[:, : self.dim] = centres, contexts
