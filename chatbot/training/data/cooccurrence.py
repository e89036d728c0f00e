"""Count how often words stand near each other, weighted by 1 / distance, in bounded memory.

The matrix is kept on disk in shards of columns. Each is a file of (row, column, count) in random order.
"""

from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from chatbot.training.data.running_text import require_neighbours
from chatbot.training.data.token_file import TokenFile
from chatbot.training.loop.job import Job

CELL = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float32)])
PAIRS_PER_READ = 12_000_000
PAIRS_PER_SHARD = 100_000_000


def read_shard(path: Path, size: int) -> sparse.csr_array:
    """Repeated cells are added up."""
    cells = np.fromfile(path, CELL)
    return sparse.csr_array((cells["count"], (cells["row"], cells["column"])), (size, size))


def _cells(matrix: sparse.sparray) -> np.ndarray:
    listed = matrix.tocoo()
    cells = np.empty(listed.nnz, CELL)
    cells["row"], cells["column"], cells["count"] = listed.row, listed.col, listed.data
    return cells


def write_shard(path: Path, matrix: sparse.sparray) -> None:
    cells = _cells(matrix)
    order = np.random.default_rng(0).permutation(len(cells))
    # NumPy moves plain bytes sooner than records.
    cells.view(f"V{CELL.itemsize}").take(order).tofile(path)


def count_pairs(tokens: np.ndarray, size: int, window: int) -> sparse.csr_array:
    """The symmetric counts within these sentences."""
    sentences = np.cumsum(tokens < 0, dtype=np.int32)[tokens >= 0]
    tokens = tokens[tokens >= 0]
    lefts, rights, weights = [], [], []
    for distance in range(1, window + 1):
        same = sentences[:-distance] == sentences[distance:]
        lefts.append(tokens[:-distance][same])
        rights.append(tokens[distance:][same])
        weights.append(np.full(len(lefts[-1]), 1 / distance, np.float32))
    # Two counting sorts order the cells sooner than sorting each row does.
    listed = sparse.coo_array((np.concatenate(weights), (np.concatenate(lefts), np.concatenate(rights))), (size, size))
    listed.has_canonical_format = True
    ahead = listed.tocsr().tocsc()
    ahead.sum_duplicates()
    return ahead.tocsr() + ahead.T


def _spill(counts: sparse.csr_array, shards: list[Path]) -> None:
    """Append each cell to the shard of its column."""
    cells = _cells(counts)
    for number, path in enumerate(shards):
        with path.open("ab") as file:
            file.write(cells[cells["column"] % len(shards) == number].data)


def _write_counts(corpus: TokenFile, window: int, random: np.random.Generator, folder: Path) -> None:
    size = len(corpus.tokenizer)
    most_pairs = 2 * corpus.total * window
    shards = [folder / f"{number}.cells" for number in range(1 + most_pairs // PAIRS_PER_SHARD)]
    most_held = PAIRS_PER_SHARD // 4  # Adding to a sparse matrix copies it.
    held = sparse.csr_array((size, size), dtype=np.float32)
    for blocks, _ in corpus.shuffled(random, PAIRS_PER_READ // window):
        if len(shards) > 1 and held.nnz > most_held:
            _spill(held, shards)
            held = sparse.csr_array((size, size), dtype=np.float32)
        held += count_pairs(corpus.read(blocks), size, window)
    if len(shards) == 1:
        write_shard(shards[0], held)
        return
    _spill(held, shards)
    for path in shards:
        write_shard(path, read_shard(path, size))


def counted_shards(corpus: TokenFile, window: int, job: Job) -> list[Path]:
    require_neighbours(corpus, job)
    return job.prepared("counts", partial(_write_counts, corpus, window, job.random()))
