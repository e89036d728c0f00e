"""Matching by spelling: TF-IDF character n-grams to compare texts, and an inverted index of words to find them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from unicodedata import normalize
from zlib import crc32

import numpy as np

from chatbot.encoders.base import unit

BUCKET_BITS = 18
SKETCH = 1024
LONGEST_GRAM = 5
FIRST_DENSE_SCRIPT = 0x0E00  # From Thai on, a single character says enough to count.
BATCH = 256
POSTINGS_BUDGET = 2000
_MIX = np.uint32(0x9E3779B1)
_SIZES = np.arange(1, LONGEST_GRAM + 1)[:, None]


def _grams(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each character: its text's number, and by size the bucket of the n-gram there and whether that counts."""
    texts = [normalize("NFD", text) for text in texts]  # Korean syllables match better letter by letter.
    codes = np.frombuffer(f" {'  '.join(texts)}{' ' * LONGEST_GRAM}".encode("utf-32-le"), np.uint32)
    lengths = np.array([len(text) + 2 for text in texts])
    total = len(codes) - LONGEST_GRAM + 1
    hashes = np.empty((LONGEST_GRAM, total), np.uint32)
    np.multiply(codes[:total], _MIX, out=hashes[0])
    for size in range(1, LONGEST_GRAM):
        np.multiply(hashes[size - 1] ^ codes[size : size + total], _MIX, out=hashes[size])
    counted = lengths.cumsum().repeat(lengths) - np.arange(total) >= _SIZES
    counted[0] = codes[:total] >= FIRST_DENSE_SCRIPT
    return np.arange(len(texts)).repeat(lengths), (hashes >> (32 - BUCKET_BITS)).astype(np.intp), counted


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))


def gram_weights(texts: Sequence[str]) -> np.ndarray:
    """Each bucket's inverse frequency, as int8 with a random sign so that collisions cancel."""
    sample, counts = texts[:: 1 + len(texts) // 50_000], np.zeros(1 << BUCKET_BITS, np.int64)
    for batch in _batches(sample):
        _, buckets, counted = _grams(batch)
        np.add.at(counts, buckets[counted], 1)
    rarity = 1 + np.log((len(sample) + 1) / (np.minimum(counts, len(sample)) + 1))
    signs = ((np.arange(len(counts), dtype=np.uint32) * _MIX) >> 31).astype(np.int8) * 2 - 1
    return np.rint(rarity * (127 / rarity.max())).astype(np.int8) * signs


def sketches(texts: Sequence[str], weights: np.ndarray) -> np.ndarray:
    """Unit TF-IDF vectors folded into SKETCH columns, so that comparing many texts is one small matrix product."""
    owners, buckets, counted = _grams(texts)
    cells = (buckets & (SKETCH - 1)) + owners * SKETCH
    sums = np.bincount(cells.ravel(), (weights.take(buckets) * counted).ravel(), len(texts) * SKETCH)
    return unit(sums.astype(np.float32).reshape(-1, SKETCH))


def packed_sketches(texts: Sequence[str], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sketches as int8, and the factor that restores each one's length."""
    packed, scales = np.empty((len(texts), SKETCH), np.int8), np.empty(len(texts), np.float32)
    for start in range(0, len(texts), BATCH):
        rows = sketches(texts[start : start + BATCH], weights)
        rows *= 127 / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
        packed[start : start + BATCH] = np.rint(rows, out=rows)
        scales[start : start + BATCH] = 1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1))
    return packed, scales


def term_hashes(terms: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.uint32, len(terms))


def terms_of(text: str) -> list[str]:
    """The distinct words; in scripts without spaces or with many endings, pairs of characters."""
    found = text.split()
    if not text.isascii():
        found = [
            term
            for word in found
            for term in (
                [word] if ord(word[0]) < FIRST_DENSE_SCRIPT else (word[at : at + 2] for at in range(len(word)))
            )
        ]
    return list(dict.fromkeys(found))


def postings(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Sorted term hashes, the row of each, and each row's number of terms."""
    hashes, sizes = [np.zeros(0, np.uint32)], list[int]()
    for batch in _batches(texts):
        terms = list(map(terms_of, batch))
        hashes.append(term_hashes(list(chain.from_iterable(terms))))
        sizes += map(len, terms)
    pairs = np.concatenate(hashes).astype(np.uint64) << 32 | np.arange(len(texts), dtype=np.uint64).repeat(sizes)
    pairs.sort()
    return {
        "terms": (pairs >> 32).astype(np.uint32),
        "term_rows": pairs.astype(np.int32),
        "sizes": np.array(sizes, np.float32),
    }


def best_hits(index: dict[str, np.ndarray], hashes: np.ndarray, count: int) -> np.ndarray:
    """The rows that share the rarest terms. Common terms are skipped, so the cost does not grow with the index."""
    terms, total = index["terms"], len(index["sizes"])
    starts = terms.searchsorted(hashes)
    lists, sizes, budget = [], [], POSTINGS_BUDGET
    for size, start in sorted(
        zip((terms.searchsorted(hashes, "right") - starts).tolist(), starts.tolist(), strict=True)
    ):
        if size > budget:
            break
        if size:
            lists.append(index["term_rows"][start : start + size])
            sizes.append(size)
            budget -= size
    if not lists:
        return np.zeros(0, np.int32)
    found = np.concatenate(lists)
    if len(found) <= count:
        return found
    order = found.argsort(kind="stable")
    found, frequency = found[order], np.array(sizes)
    firsts = np.flatnonzero(np.concatenate([[True], found[1:] != found[:-1]]))
    rows = found[firsts]
    scores = np.add.reduceat((np.log1p(total / frequency) ** 2).repeat(frequency)[order], firsts) / (
        index["sizes"][rows] + 8
    )
    return rows if len(rows) <= count else rows[scores.argpartition(-count)[-count:]]
