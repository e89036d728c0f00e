"""Latent semantic analysis (Deerwester et al. 1990): a truncated SVD of a sparse matrix with a row for each word.

The SVD is by subspace iteration (Halko et al. 2011). An epoch is one pass over the matrix's columns, a part at a time,
so memory is bounded by the vocabulary.
"""

import warnings
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy import sparse

from chatbot.encoders.folder import Arrays, Model
from chatbot.training import cooccurrence
from chatbot.training.tokenizing import DOCUMENT_END
from chatbot.training.trainer import Job, Trainer

SPARE_DIRECTIONS = 32
TOKENS_PER_PART = 1 << 23


def multiply_in_torch(part: sparse.csr_array, basis: np.ndarray, device: str) -> np.ndarray:
    import torch

    product = torch.tensor(basis, device=device)
    for matrix in (part, part.T.tocsr()):
        starts, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
        with warnings.catch_warnings(action="ignore"):  # Torch calls CSR tensors a beta.
            product = torch.sparse_csr_tensor(starts, columns, values, matrix.shape, device=device) @ product
    return product.cpu().numpy()


class Lsa(Trainer):
    basis: np.ndarray

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        corpus = job.corpus
        self.part = lru_cache(maxsize=1)(self.read_part)  # Most corpora are one part.
        self.size, self.dim, self.epochs = len(corpus.tokenizer), job.dim(128), job.settings.epochs or 4
        self.shards = cooccurrence.counted(job) if job.settings.matrix == "window" else []
        if self.shards:
            self.totals = sum(cooccurrence.read_shard(path, self.size).sum(axis=1) for path in self.shards) + np.zeros(
                self.size
            )
        else:
            self.groups = [
                np.sort(blocks) for blocks, _ in corpus.shuffled(job.random(), TOKENS_PER_PART // job.cluster.size)
            ]
            documents, self.totals = 0, np.zeros(self.size)
            for counts in map(self._documents, self.groups):
                documents, self.totals = (
                    documents + counts.shape[0],
                    self.totals + np.bincount(counts.indices, minlength=self.size),
                )
            self.totals = np.log((documents + 1) / (self.totals + 1)).astype(np.float32)
        basis = job.random().standard_normal((self.size, min(self.size, self.dim + SPARE_DIRECTIONS)), np.float32)
        self.restore({"basis": basis / self.size**0.5, "values": np.ones(basis.shape[1], np.float32)})

    def _documents(self, blocks: np.ndarray) -> sparse.csr_array:
        """counts[document, word]. In a corpus of few documents, each line is one."""
        tokens = self.job.corpus.read(blocks)
        documents = np.cumsum(tokens == DOCUMENT_END if self.job.corpus.has_documents else tokens < 0)[tokens >= 0]
        numbers = np.cumsum(np.diff(documents, prepend=documents[:1]) > 0)
        shape = numbers.max(initial=0) + 1, self.size
        return sparse.csr_array((np.ones(len(numbers), np.float32), (numbers, tokens[tokens >= 0])), shape)

    def read_part(self, number: int) -> sparse.csr_array:
        """Some of the matrix's columns, as rows: documents in unit TF-IDF, or contexts in positive PMI."""
        if not self.shards:
            counts = self._documents(self.groups[number])
            counts.data = np.log1p(counts.data) * self.totals[counts.indices]
            return sparse.csr_array(counts * (1 / np.sqrt((counts**2).sum(axis=1) + 1e-12))[:, None])
        cells, smoothed = cooccurrence.read_shard(self.shards[number], self.size).tocoo(), self.totals**0.75
        cells.data = (
            np.log(cells.data * smoothed.sum() / (self.totals[cells.row] * smoothed[cells.col])).clip(0).astype("f")
        )
        cells.eliminate_zeros()
        return cells.T.tocsr()

    def _multiply(self, part: sparse.csr_array) -> np.ndarray:
        """partᵀ · part · basis."""
        if (device := self.job.cluster.device) == "cpu":
            return part.T @ (part @ self.basis)
        return multiply_in_torch(part, self.basis, device)

    def batches(self, epoch: int) -> Iterator[tuple[None, float]]:
        yield None, 1

    def step(self, batch: None, start: float, end: float) -> float:
        """The loss is the share of the matrix's squared norm that the vectors leave out."""
        cluster, product, norm = self.job.cluster, np.zeros_like(self.basis), 0.0
        for part in map(self.part, range(cluster.rank, len(self.shards or self.groups), cluster.size)):
            product += self._multiply(part)
            norm += float((part.data**2).sum())
        if cluster.size > 1:
            product = np.sum(cluster.gather(product), axis=0)
        # The product's singular vectors, from its small Gram matrix.
        squares, turn = np.linalg.eigh((exact := product.astype(np.float64)).T @ exact)
        self.values = np.sqrt(squares[::-1].clip(squares.max() * 1e-12 + 1e-30)).astype(np.float32)
        self.basis = product @ (turn[:, ::-1] / self.values).astype(np.float32)
        return 1 - float(self.values[: self.dim].sum()) / max(cluster.add_up(norm)[0], 1e-9)

    def held_out_loss(self) -> None:
        """A decomposition predicts nothing."""

    def state(self) -> Arrays:
        return {"basis": self.basis, "values": self.values}

    def restore(self, state: Arrays) -> None:
        self.basis, self.values = state["basis"], state["values"]

    def export(self) -> Model:
        """U·√Σ. The `values` are the squares of Σ."""
        vectors = (self.basis * self.values**0.25)[:, : self.dim]
        return self.averaged(np.pad(vectors, ((0, 0), (0, self.dim - vectors.shape[1]))))
