"""The first half of a word model: which rows of the input table predict each word."""

from typing import NamedTuple

import numpy as np

from chatbot.training.data.token_file import TokenFile


class Paragraphs:
    """A row of the input table for each paragraph, after the words' rows."""

    def __init__(self, corpus: TokenFile) -> None:
        self.count = 0
        self._by_block = []
        for block in range(corpus.blocks):
            tokens = corpus.read([block])
            closes = corpus.ends_document(tokens[tokens < 0])  # For each sentence.
            closed_before = self.count + closes.cumsum() - closes
            self._by_block.append((len(corpus.tokenizer) + closed_before).astype(np.int32))
            self.count += int(closes.sum())

    def rows(self, blocks: np.ndarray) -> np.ndarray:
        """The row of each sentence of these blocks."""
        return np.concatenate([self._by_block[block] for block in blocks])


class Predictors(NamedTuple):
    window: int  # Neighbours on each side; 0 for none.
    separately: bool = False  # Each predicts the word by itself, in place of their mean.
    paragraphs: Paragraphs | None = None
