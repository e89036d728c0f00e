"""A corpus on disk as token ids, cut into blocks of whole sentences that can be read in any order."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chatbot.text.tokenizers import Tokenizer

# The marks among the ids. Both are negative, so `tokens >= 0` picks out the words.
SENTENCE_END = -1
DOCUMENT_END = -2
MARKS = 2
TOKEN_BYTES = 4

WANTED_BLOCKS = 400  # Enough to shuffle, even in a small corpus.
MIN_BLOCK, MAX_BLOCK = 512, 16_384
BLOCKS_PER_READ = 64
HELD_OUT_BLOCKS = 4
HELD_OUT_ONE_IN = 20  # At most.
FEWEST_DOCUMENTS = 100  # With fewer, a model that needs documents takes each line for one.
TOKENS_PER_LOOK = 1 << 16  # For a check that can stop at the first part that passes.


class TokenFile:
    def __init__(self, path: Path, tokenizer: Tokenizer) -> None:
        self.path = path
        self.tokenizer = tokenizer
        self.length = path.stat().st_size // TOKEN_BYTES  # With the marks.
        self.block_size = min(max(self.length // WANTED_BLOCKS, MIN_BLOCK), MAX_BLOCK)
        counts, starts = self._scan()
        self.counts = counts[MARKS:]
        self.total = int(self.counts.sum())
        self.has_documents = counts[DOCUMENT_END + MARKS] >= FEWEST_DOCUMENTS
        self.blocks = len(starts)
        self.bounds = np.array([*starts, self.length])
        order = np.random.default_rng(0).permutation(self.blocks)
        held = min(HELD_OUT_BLOCKS, self.blocks // HELD_OUT_ONE_IN)
        self.held_out, self.training = order[:held], order[held:]

    def _scan(self) -> tuple[np.ndarray, list[int]]:
        """The count of each mark and then of each token, and where each block starts."""
        counts = np.zeros(MARKS + len(self.tokenizer), np.int64)
        starts = []
        offset = 0
        with self.path.open("rb") as file:
            while len(part := np.fromfile(file, np.int32, BLOCKS_PER_READ * self.block_size)):
                counts += np.bincount(part + MARKS, minlength=len(counts))
                for start in range(0, len(part), self.block_size):
                    first_mark = int((part[start : start + self.block_size] < 0).argmax())
                    starts.append(offset + start + first_mark)
                offset += len(part)
        return counts, [0, *starts[1:]]

    def read(self, blocks: Sequence[int] | np.ndarray) -> np.ndarray:
        """The blocks' ids, each followed by a document end. The map is dropped at once, to keep memory flat."""
        mapped = np.memmap(self.path, np.int32, "r").view(np.ndarray)
        end = np.array([DOCUMENT_END], np.int32)
        parts = []
        for block in blocks:
            parts += [mapped[self.bounds[block] : self.bounds[block + 1]], end]
        return np.concatenate(parts or [end])

    def shuffled(self, random: np.random.Generator, tokens: int) -> Iterator[tuple[np.ndarray, float]]:
        """Yield groups of training blocks of about `tokens` each, with the share of the epoch that each is."""
        groups = max(1, round(len(self.training) * self.block_size / max(tokens, self.block_size)))
        for group in np.array_split(random.permutation(self.training), groups):
            yield group, len(group) / len(self.training)

    def ends_document(self, tokens: np.ndarray) -> np.ndarray:
        """Which of these ids close a document. In a corpus of few documents, each line is one."""
        return tokens == DOCUMENT_END if self.has_documents else tokens < 0


class Spans(NamedTuple):
    """For each sentence that has a token: where it starts, how long it is and the number of its document."""

    starts: np.ndarray
    lengths: np.ndarray
    documents: np.ndarray


def sentence_spans(tokens: np.ndarray) -> Spans:
    ends = np.flatnonzero(tokens < 0)
    starts = np.concatenate([[0], ends[:-1] + 1])
    documents = np.concatenate([[0], np.cumsum(tokens[ends[:-1]] == DOCUMENT_END)])
    filled = ends > starts
    return Spans(starts[filled], (ends - starts)[filled], documents[filled])


def sentence_lists(tokens: np.ndarray) -> list[list[int]]:
    spans = sentence_spans(tokens)
    return [tokens[start : start + length].tolist() for start, length in zip(spans.starts, spans.lengths, strict=True)]
