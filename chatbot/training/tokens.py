"""A tokenised corpus on disk, cut into blocks of whole sentences that can be read in any order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from chatbot.text.tokenizers import Tokenizer
from chatbot.training.tokenizing import DOCUMENT_END

MIN_BLOCK, MAX_BLOCK = 512, 16_384
HELD_OUT_BLOCKS = 4
FEWEST_DOCUMENTS = 100  # With fewer, a model that needs documents takes each line for one.


class TokenFile:
    def __init__(self, path: Path, tokenizer: Tokenizer) -> None:
        self.path, self.tokenizer = path, tokenizer
        self.length = path.stat().st_size // 4
        self.block_size = min(max(self.length // 400, MIN_BLOCK), MAX_BLOCK)
        counts, starts = np.zeros(len(tokenizer) + 2, np.int64), [0]
        with path.open("rb") as file:
            while len(part := np.fromfile(file, np.int32, 64 * self.block_size)):
                counts += np.bincount(part + 2, minlength=len(counts))
                offset = file.tell() // 4 - len(part)
                for start in range(0, len(part), self.block_size):
                    if offset + start:
                        starts.append(offset + start + int((part[start : start + self.block_size] < 0).argmax()))
        self.counts = counts[2:]
        self.has_documents = counts[DOCUMENT_END + 2] >= FEWEST_DOCUMENTS
        self.total = int(self.counts.sum())
        self.bounds = np.array([*starts, self.length])
        blocks = np.random.default_rng(0).permutation(len(starts))
        held = min(HELD_OUT_BLOCKS, len(blocks) // 20)
        self.held_out, self.training = blocks[:held], blocks[held:]

    def read(self, blocks: Sequence[int] | np.ndarray) -> np.ndarray:
        """The blocks' ids, each followed by a document end. The map is dropped at once, to keep memory flat."""
        mapped, end = np.memmap(self.path, np.int32, "r").view(np.ndarray), np.array([DOCUMENT_END], np.int32)
        parts = [part for block in blocks for part in (mapped[self.bounds[block] : self.bounds[block + 1]], end)]
        return np.concatenate(parts or [end])

    def shuffled(self, random: np.random.Generator, tokens: int) -> Iterator[tuple[np.ndarray, float]]:
        """Yield groups of training blocks of about `tokens` each, with the share of the epoch that each is."""
        groups = max(1, round(len(self.training) * self.block_size / max(tokens, self.block_size)))
        for group in np.array_split(random.permutation(self.training), groups):
            yield group, len(group) / len(self.training)


def sentence_spans(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, length and document number of each sentence that has a token."""
    ends = np.flatnonzero(tokens < 0)
    starts = np.concatenate([[0], ends[:-1] + 1])
    documents = np.concatenate([[0], np.cumsum(tokens[ends[:-1]] == DOCUMENT_END)])
    filled = ends > starts
    return starts[filled], (ends - starts)[filled], documents[filled]


def sentence_lists(tokens: np.ndarray) -> list[list[int]]:
    starts, lengths, _ = sentence_spans(tokens)
    return [tokens[start : start + length].tolist() for start, length in zip(starts, lengths, strict=True)]
