"""The one pass over the raw text.

It is cut at white space, and each distinct chunk gets a number. A tokenizer then sees each chunk once, however often
it occurs. Numbering starts afresh in each volume, which bounds the memory.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from chatbot.text.tokenizers import Tokenizer
from chatbot.training.data.token_file import DOCUMENT_END, SENTENCE_END

# Corpora hold no NUL, so these chunks can stand for the two ends. They have the first numbers in every volume.
_SENTENCE_MARK = "\0"
_DOCUMENT_MARK = "\0\0"
_MARKS = {_SENTENCE_MARK: SENTENCE_END, _DOCUMENT_MARK: DOCUMENT_END}
CHARACTERS_PER_READ = 1 << 18
CHARACTERS_PER_VOLUME = 12_000_000  # Of its distinct chunks.
NUMBERS_PER_READ = 1 << 20
CHUNKS_PER_ENCODING = 20_000


class Volume:
    """A stretch of text as two files: its distinct chunks, and their numbers in the order of the text."""

    def __init__(self, folder: Path, number: int) -> None:
        self.chunks_path = folder / f"{number}.txt"
        self.numbers_path = folder / f"{number}.ids"

    def write(self, reads: Iterable[list[str]]) -> None:
        """Take from `reads` until the volume is full."""
        numbers = defaultdict(count(len(_MARKS)).__next__, {mark: number for number, mark in enumerate(_MARKS)})
        characters = 0
        with self.numbers_path.open("wb") as file:
            for chunks in reads:
                known = len(numbers)
                file.write(np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks)).data)
                new_chunks = islice(reversed(numbers), len(numbers) - known)
                characters += sum(map(len, new_chunks))
                if characters > CHARACTERS_PER_VOLUME:
                    break
        self.chunks_path.write_bytes("\n".join(numbers).encode(errors="replace"))

    def _chunks(self) -> list[str]:
        return self.chunks_path.read_bytes().decode().split("\n")

    def _numbers(self) -> Iterator[np.ndarray]:
        with self.numbers_path.open("rb") as file:
            while len(numbers := np.fromfile(file, np.int32, NUMBERS_PER_READ)):
                yield numbers

    def chunk_counts(self) -> Iterator[tuple[str, int]]:
        chunks = self._chunks()
        counts = np.zeros(len(chunks), int)
        for numbers in self._numbers():
            counts += np.bincount(numbers, minlength=len(chunks))
        return zip(chunks, counts.tolist(), strict=True)

    def token_ids(self, tokenizer: Tokenizer) -> Iterator[np.ndarray]:
        """The text as token ids, a part at a time."""
        ids, lengths = self._spellings(tokenizer)
        ends = np.cumsum(lengths, dtype=np.int32)
        for numbers in self._numbers():
            taken = lengths[numbers]
            # How far each chunk's ids lie in `ids` from where they go in the result.
            shifts = np.repeat(ends[numbers] - np.cumsum(taken, dtype=np.int32), taken)
            yield ids[shifts + np.arange(len(shifts), dtype=np.int32)]

    def _spellings(self, tokenizer: Tokenizer) -> tuple[np.ndarray, np.ndarray]:
        """Every chunk's token ids end to end, and how many each has."""
        chunks = self._chunks()
        parts = [np.array(list(_MARKS.values()), np.int32)]
        lengths = [1] * len(_MARKS)
        for start in range(len(_MARKS), len(chunks), CHUNKS_PER_ENCODING):
            encoded = tokenizer.encode(chunks[start : start + CHUNKS_PER_ENCODING])
            parts.append(np.fromiter(chain.from_iterable(encoded), np.int32))
            lengths += map(len, encoded)
        return np.concatenate(parts), np.array(lengths, np.int32)

    def delete(self) -> None:
        self.chunks_path.unlink()
        self.numbers_path.unlink()


def _marked_chunks(sentences: Iterable[str]) -> Iterator[list[str]]:
    lines = []
    size = 0
    for sentence in sentences:
        lines.append(f"{sentence} {_SENTENCE_MARK}" if sentence else _DOCUMENT_MARK)
        size += len(sentence) + 1
        if size > CHARACTERS_PER_READ:
            yield " ".join(lines).split()
            lines.clear()
            size = 0
    yield " ".join(lines).split()


def write_volumes(sentences: Iterable[str], folder: Path) -> list[Volume]:
    """An empty sentence ends a document."""
    reads = _marked_chunks(sentences)
    volumes: list[Volume] = []
    for first_read in reads:
        volume = Volume(folder, len(volumes))
        volume.write(chain([first_read], reads))
        volumes.append(volume)
    return volumes
