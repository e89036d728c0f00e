"""Latent semantic analysis (Deerwester et al. 1990): a truncated SVD of a sparse matrix with a row for each word.

Departures: the counts are weighted by TF-IDF, and the SVD is by subspace iteration (Halko et al. 2011). An epoch is
one pass over the matrix's columns, a part at a time, so memory is bounded by the vocabulary.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Protocol

import numpy as np
from scipy import sparse

from chatbot.encoders.folder import Arrays, Model
from chatbot.training.data.cooccurrence import counted_shards, read_shard
from chatbot.training.data.running_text import open_corpus
from chatbot.training.data.token_file import TokenFile
from chatbot.training.loop.job import Job
from chatbot.training.loop.trainer import Trainer
from chatbot.training.models.lsa_settings import EPOCHS, LsaSettings
from chatbot.training.models.shared.exporting import averaging_encoder

SPARE_DIRECTIONS = 32  # Iterating on more directions than are kept makes the last of them settle sooner.
TOKENS_PER_PART = 1 << 23
CONTEXT_POWER = 0.75  # As for word2vec's noise; without it, PMI favours rare contexts.


class Matrix(Protocol):
    parts: int

    def read_part(self, number: int) -> sparse.csr_array:
        """Some of the columns, as rows."""


class DocumentMatrix:
    """A column for each document: its TF-IDF, of unit length."""

    def __init__(self, settings: LsaSettings, job: Job, corpus: TokenFile) -> None:
        self.corpus = corpus
        self.words = len(corpus.tokenizer)
        shuffled = corpus.shuffled(job.random(), TOKENS_PER_PART // job.cluster.size)
        self.groups = [np.sort(blocks) for blocks, _ in shuffled]
        self.parts = len(self.groups)
        documents = 0
        documents_with_word = np.zeros(self.words)
        for counts in map(self._counts, self.groups):
            documents += counts.shape[0]
            documents_with_word += np.bincount(counts.indices, minlength=self.words)
        self.idf = np.log((documents + 1) / (documents_with_word + 1)).astype(np.float32)

    def _counts(self, blocks: np.ndarray) -> sparse.csr_array:
        """counts[document, word]."""
        tokens = self.corpus.read(blocks)
        is_word = tokens >= 0
        documents = np.cumsum(self.corpus.ends_document(tokens))[is_word]
        rows = np.cumsum(np.diff(documents, prepend=documents[:1]) > 0)  # An empty document gets none.
        shape = rows.max(initial=0) + 1, self.words
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, tokens[is_word])), shape)

    def read_part(self, number: int) -> sparse.csr_array:
        weights = self._counts(self.groups[number])
        weights.data = np.log1p(weights.data) * self.idf[weights.indices]
        lengths = np.sqrt((weights**2).sum(axis=1) + 1e-12)
        return sparse.csr_array(weights * (1 / lengths)[:, None])


class WindowMatrix:
    """A column for each word as a neighbour: its positive pointwise mutual information with the others."""

    def __init__(self, settings: LsaSettings, job: Job, corpus: TokenFile) -> None:
        self.words = len(corpus.tokenizer)
        self.shards = counted_shards(corpus, settings.window, job)
        self.parts = len(self.shards)
        self.totals = np.asarray(sum(read_shard(path, self.words).sum(axis=1) for path in self.shards), np.float64)

    def read_part(self, number: int) -> sparse.csr_array:
        cells = read_shard(self.shards[number], self.words).tocoo()
        smoothed = self.totals**CONTEXT_POWER
        over_chance = cells.data * smoothed.sum() / (self.totals[cells.row] * smoothed[cells.col])
        cells.data = np.log(over_chance).clip(0).astype(np.float32)
        cells.eliminate_zeros()
        return cells.T.tocsr()


MATRICES: dict[str, Callable[[LsaSettings, Job, TokenFile], Matrix]] = {
    "document": DocumentMatrix,
    "window": WindowMatrix,
}


def multiply_in_torch(part: sparse.csr_array, basis: np.ndarray, device: str) -> np.ndarray:
    import torch

    product = torch.tensor(basis, device=device)
    for matrix in (part, part.T.tocsr()):
        starts, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
        with warnings.catch_warnings(action="ignore"):  # Torch calls CSR tensors a beta.
            product = torch.sparse_csr_tensor(starts, columns, values, matrix.shape, device=device) @ product
    return product.cpu().numpy()


class Lsa(Trainer):
    def __init__(self, settings: LsaSettings, job: Job) -> None:
        self.job = job
        self.cluster = job.cluster
        self.corpus = open_corpus(settings, job)
        self.epoch_size = self.corpus.total
        self.epochs = settings.epochs or EPOCHS
        self.dim = settings.dim_after(job.start)
        self.matrix = MATRICES[settings.matrix](settings, job, self.corpus)
        self.read_part = lru_cache(maxsize=1)(self.matrix.read_part)  # Most corpora are one part.
        words = len(self.corpus.tokenizer)
        directions = min(words, self.dim + SPARE_DIRECTIONS)
        self.basis = job.random().standard_normal((words, directions), np.float32) / words**0.5
        self.values = np.ones(directions, np.float32)  # The squares of the singular values.

    def _multiply(self, part: sparse.csr_array) -> np.ndarray:
        """partᵀ · part · basis."""
        if self.cluster.on_cpu:
            return part.T @ (part @ self.basis)
        return multiply_in_torch(part, self.basis, self.cluster.device)

    def batches(self, epoch: int) -> Iterator[tuple[None, float]]:
        """One step is a whole epoch, which the processes share out among themselves."""
        yield None, 1

    def step(self, batch: None, start: float, end: float) -> float:
        """The loss is the share of the matrix's squared norm that the vectors leave out."""
        cluster = self.cluster
        product = np.zeros_like(self.basis)
        own_norm = 0.0
        for number in range(cluster.rank, self.matrix.parts, cluster.size):
            part = self.read_part(number)
            product += self._multiply(part)
            own_norm += float((part.data**2).sum())
        if cluster.size > 1:
            product = np.sum(cluster.gather(product), axis=0)
        self._take_singular_vectors(product)
        (norm,) = cluster.add_up(own_norm)
        return 1 - float(self.values[: self.dim].sum()) / max(norm, 1e-9)

    def _take_singular_vectors(self, product: np.ndarray) -> None:
        """From the product's small Gram matrix, the largest first."""
        exact = product.astype(np.float64)
        squares, turn = np.linalg.eigh(exact.T @ exact)
        floor = squares.max() * 1e-12 + 1e-30  # Below it a value is rounding, and may be negative.
        self.values = np.sqrt(squares[::-1].clip(floor)).astype(np.float32)
        self.basis = product @ (turn[:, ::-1] / self.values).astype(np.float32)

    def state(self) -> Arrays:
        return {"basis": self.basis, "values": self.values}

    def restore(self, state: Arrays) -> None:
        self.basis, self.values = state["basis"], state["values"]

    def export(self) -> Model:
        """U·√Σ, with zeros where the vocabulary has fewer words than there are dimensions."""
        vectors = (self.basis * self.values**0.25)[:, : self.dim]
        missing = self.dim - vectors.shape[1]
        return averaging_encoder(np.pad(vectors, ((0, 0), (0, missing))), self.corpus, self.job)
