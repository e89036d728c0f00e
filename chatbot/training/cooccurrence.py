"""Count how often words stand near each other, weighted by 1 / distance, in bounded memory.

The matrix is kept on disk in shards of columns. Each is a file of (row, column, count) in random order.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

from chatbot.files import replacing
from chatbot.training.trainer import Job

CELL = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float32)])
PAIRS_PER_READ, PAIRS_PER_SHARD = 12_000_000, 100_000_000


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
    cells.view(f"V{CELL.itemsize}").take(np.random.default_rng(0).permutation(len(cells))).tofile(path)


def count_pairs(tokens: np.ndarray, size: int, window: int) -> sparse.csr_array:
    """The symmetric counts within these sentences."""
    sentences, tokens = np.cumsum(tokens < 0, dtype=np.int32)[tokens >= 0], tokens[tokens >= 0]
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


def _count(job: Job, folder: Path) -> None:
    corpus, window, size = job.corpus, job.settings.window, len(job.corpus.tokenizer)
    paths = [folder / f"{number}.cells" for number in range(1 + 2 * corpus.total * window // PAIRS_PER_SHARD)]
    held = sparse.csr_array((size, size), dtype=np.float32)

    def spill() -> None:
        cells = _cells(held)
        for number, path in enumerate(paths):
            with path.open("ab") as file:
                file.write(cells[cells["column"] % len(paths) == number].data)

    for blocks, _ in corpus.shuffled(job.random(), PAIRS_PER_READ // window):
        if len(paths) > 1 and held.nnz > PAIRS_PER_SHARD // 4:
            spill()
            held = sparse.csr_array((size, size), dtype=np.float32)
        held += count_pairs(corpus.read(blocks), size, window)
    if len(paths) > 1:
        spill()
    for path in paths:
        write_shard(path, read_shard(path, size) if len(paths) > 1 else held)


def prepared(job: Job, name: str, write: Callable[[Job, Path], None]) -> list[Path]:
    """Shards that one process on each machine writes, once for a run."""
    if job.cluster.leads_node and not (job.work / name).exists():
        with replacing(job.work / name) as draft:
            draft.mkdir()
            write(job, draft)
    job.cluster.add_up(0)
    return sorted((job.work / name).iterdir())


def counted(job: Job) -> list[Path]:
    job.require_neighbours()
    return prepared(job, "counts", _count)
