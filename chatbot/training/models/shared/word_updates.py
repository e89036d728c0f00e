"""Joins a word model's examples and its loss to a kernel. Only the kernel for the device in use is imported."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from chatbot.training.data.sampling import Sampling
from chatbot.training.kernels.prediction.paths import Paths
from chatbot.training.kernels.prediction.reference import NO_PARAGRAPH, Examples
from chatbot.training.kernels.sgns import reference
from chatbot.training.kernels.tables.interface import Learn, TokenRun, WordTables
from chatbot.training.loop.cluster import Cluster
from chatbot.training.models.shared.word_examples import Predictors
from chatbot.training.models.shared.word_losses import Loss

MEASURED_TILE = 16  # Its words, and as many noise words.


def tables_on(cluster: Cluster, centres: np.ndarray, contexts: np.ndarray, sampling: Sampling) -> WordTables:
    if cluster.on_cpu:
        from chatbot.training.kernels.tables.cpu import CpuTables

        return CpuTables(centres, contexts, sampling.keep, cluster.threads)
    from chatbot.training.kernels.tables.gpu import GpuTables

    return GpuTables(centres, contexts, sampling.keep, cluster.device)


class Update(ABC):
    learn: Learn

    def __init__(self, predictors: Predictors, loss: Loss, tables: WordTables, sampling: Sampling) -> None:
        self.predictors = predictors
        self.negatives = loss.negatives
        self.tables = tables
        self.sampling = sampling

    @abstractmethod
    def measure(self, blocks: np.ndarray, ids: np.ndarray, sentences: np.ndarray) -> float:
        """The mean loss on these words of these blocks, with nothing learned."""


class TiledUpdate(Update):
    """For neighbours one at a time against noise words, which comes down to small matrix products."""

    def __init__(
        self, predictors: Predictors, loss: Loss, tables: WordTables, sampling: Sampling, cluster: Cluster
    ) -> None:
        super().__init__(predictors, loss, tables, sampling)
        if cluster.on_cpu:
            from chatbot.training.kernels.sgns.cpu import CpuTiles

            self.learn = CpuTiles(tables, sampling, predictors.window, loss.negatives, cluster.threads).learn
        else:
            from chatbot.training.kernels.sgns.gpu import GpuTiles

            self.learn = GpuTiles(tables, sampling, predictors.window, loss.negatives, cluster.device).learn

    def measure(self, blocks: np.ndarray, ids: np.ndarray, sentences: np.ndarray) -> float:
        """The kernels take no logarithms, so the reference scores a copy of the rows in use."""
        noise = self.sampling.draw_noise(math.ceil(len(ids) / MEASURED_TILE), MEASURED_TILE, seed=0)
        used, places = np.unique(np.concatenate([ids, noise.ravel()]), return_inverse=True)
        text = reference.Text(places[: len(ids)], sentences, places[len(ids) :].reshape(noise.shape))
        centres, contexts = self.tables.rows(used)
        return reference.loss(centres, contexts, text, self.predictors.window, self.negatives, MEASURED_TILE)


class PredictionUpdate(Update):
    """For any examples and either loss."""

    def __init__(
        self, predictors: Predictors, loss: Loss, tables: WordTables, sampling: Sampling, cluster: Cluster
    ) -> None:
        super().__init__(predictors, loss, tables, sampling)
        self.paths = Paths(*map(tables.place, loss.paths))
        self.learn = self._predict
        self.kernel: Callable[..., float]
        if cluster.on_cpu:
            from chatbot.training.kernels.prediction import cpu

            self.kernel = partial(cpu.train, threads=cluster.threads)
        else:
            from chatbot.training.kernels.prediction import gpu

            self.kernel = partial(gpu.train, at_once=gpu.examples_at_once(sampling.total))

    def _examples(self, run: TokenRun) -> Examples:
        place = self.tables.place
        words = len(run.ids)
        window = self.predictors.window
        # As in word2vec, each word's window is shrunk at random.
        reach = np.random.default_rng(run.seed).integers(min(1, window), window + 1, words, np.int32)
        if self.predictors.paragraphs:
            paragraphs = place(self.predictors.paragraphs.rows(run.blocks))[run.sentences]
        else:
            paragraphs = place(np.full(words, NO_PARAGRAPH, np.int32))
        noise = self.sampling.draw_noise(words, self.negatives, run.seed)
        return Examples(run.ids, run.sentences, place(reach), paragraphs, place(noise))

    def _predict(self, run: TokenRun, lr_from: float, lr_to: float) -> float:
        tables = self.tables
        examples = self._examples(run)
        return self.kernel(
            tables.centres, tables.contexts, examples, self.paths, self.predictors.separately, lr_from, lr_to
        )

    def measure(self, blocks: np.ndarray, ids: np.ndarray, sentences: np.ndarray) -> float:
        if not len(ids):
            return 0.0
        run = TokenRun(blocks, self.tables.place(ids), self.tables.place(sentences), seed=0)
        return self._predict(run, lr_from=0.0, lr_to=0.0)


def update_for(predictors: Predictors, loss: Loss, tables: WordTables, sampling: Sampling, cluster: Cluster) -> Update:
    can_be_tiled = predictors.separately and not predictors.paragraphs and loss.negatives > 0
    update_type = TiledUpdate if can_be_tiled else PredictionUpdate
    return update_type(predictors, loss, tables, sampling, cluster)
