"""Annoy, for a bot too large to scan."""

from pathlib import Path

import numpy as np

TREES = 16
SEARCH_K = 3000
CHECKED = 20


class Forest:
    def __init__(self, dim: int) -> None:
        from annoy import AnnoyIndex

        # On unit vectors, this ranks as the cosine does.
        self.annoy = AnnoyIndex(dim, "angular")

    def build(self, vectors: np.ndarray, rows: np.ndarray, path: Path | None) -> bool:
        """Index these rows. Return whether it works: some builds of Annoy are reported to find one neighbour only."""
        self.annoy.set_seed(0)
        for row in rows[::-1].tolist():  # The last first, so that Annoy allocates once.
            self.annoy.add_item(row, vectors[row].tolist())
        self.annoy.build(TREES)
        if path:
            self.annoy.save(str(path))
        probes = rows[:: max(1, len(rows) // CHECKED)]
        found = [self.nearest(vectors[row], 10) for row in probes]
        right = [
            len(near) == 10 and vectors[near[0]] @ vectors[row] > 0.999 for row, near in zip(probes, found, strict=True)
        ]
        return bool(right) and sum(right) >= 0.9 * len(right)

    def load(self, path: Path) -> None:
        self.annoy.load(str(path))

    def nearest(self, vector: np.ndarray, count: int) -> np.ndarray:
        return np.array(self.annoy.get_nns_by_vector(vector.tolist(), count, SEARCH_K), np.intp)
