"""The searchable form of a fixed set of answers."""

from dataclasses import dataclass

import numpy as np

from chatbot.index.shelf import Encoded, Shelf

LONGEST_QUESTION = 2000
NOT_PROSE = -1


@dataclass
class Segment:
    questions: Shelf
    # For each question. Answers with the same text make one group.
    group: np.ndarray
    group_size: np.ndarray  # In phrasings.
    opening: np.ndarray  # Its answer's row in `openings`, or NOT_PROSE.
    openings: Encoded
    # The sorted digest of each question's `exact_key`, and that question's row.
    keys: np.ndarray
    key_rows: np.ndarray
    groups: int
    # What the matcher was fitted to.
    gram_weights: np.ndarray
    foreignness: float

    @property
    def shelves(self) -> dict[str, Shelf]:
        return {"questions": self.questions}

    def typed_again(self, key: np.ndarray) -> np.ndarray:
        """The rows of the questions with this digest of their `exact_key`."""
        return self.key_rows[self.keys.searchsorted(key) : self.keys.searchsorted(key, "right")]

    def prose_likeness(self, rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """The cosine with each question's answer, or NaN where that is not prose."""
        if not len(self.openings.vectors):
            return np.full(len(rows), np.nan, np.float32)
        openings = self.opening.take(rows)
        return np.where(openings == NOT_PROSE, np.nan, self.openings.vectors.take(openings, 0) @ vector)
