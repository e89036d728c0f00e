"""Join pairs of token ids into phrases."""

from typing import NamedTuple

import numpy as np


class Joins(NamedTuple):
    """One pass: sorted keys of pairs, and the id that each pair becomes."""

    keys: np.ndarray
    ids: np.ndarray

    def apply(self, tokens: np.ndarray) -> np.ndarray:
        """From left to right, without overlap. A negative token ends a sentence."""
        if len(tokens) < 2 or not len(self.keys):
            return tokens
        keys = pair_keys(tokens[:-1], tokens[1:])
        found = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        places = np.flatnonzero(self.keys[found] == keys)
        # In a run of matches, each second one overlaps the one before.
        run_start = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        places = places[(places - run_start) % 2 == 0]
        joined = tokens.copy()
        joined[places] = self.ids[found[places]]
        return np.delete(joined, places + 1)


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Negative wherever either token is."""
    return first.astype(np.int64) << 32 | second.astype(np.int64)
