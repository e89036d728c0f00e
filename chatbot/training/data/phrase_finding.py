"""Find phrases (Mikolov et al. 2013): pairs whose (count(ab) − δ) / (count(a) · count(b)) is high, in passes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from chatbot.files import replacing
from chatbot.text.phrases import Joins, pair_keys
from chatbot.text.tokenizers import Words

# The score is multiplied by the number of tokens, as in word2phrase. Later passes build on earlier ones.
THRESHOLDS = (200, 100)
TOKENS_PER_READ = 1 << 22
MOST_PAIRS = 20_000_000


def _whole_sentences(path: Path) -> Iterator[np.ndarray]:
    rest = np.zeros(0, np.int32)
    with path.open("rb") as file:
        while len(part := np.fromfile(file, np.int32, TOKENS_PER_READ)):
            after_last_mark = int((part[::-1] < 0).argmax())
            cut = len(part) - after_last_mark
            yield np.concatenate([rest, part[:cut]])
            rest = part[cut:]


def join_phrases(path: Path, joins: Joins) -> None:
    """Rewrite the token file with these pairs joined."""
    with replacing(path) as draft, draft.open("wb") as file:
        for tokens in _whole_sentences(path):
            file.write(joins.apply(tokens).data)


def _added_up(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key once, in order, with the sum of its counts."""
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[firsts]], np.add.reduceat(counts[order], firsts)


def _count(path: Path, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's count, and the keys and counts of pairs. The rarest pairs are dropped to bound the memory."""
    singles = np.zeros(size, np.int64)
    keys = np.zeros(0, np.int64)
    counts = np.zeros(0, np.int64)
    for tokens in _whole_sentences(path):
        singles += np.bincount(tokens[tokens >= 0], minlength=size)
        pairs = pair_keys(tokens[:-1], tokens[1:])
        new_keys, new_counts = np.unique(pairs[pairs >= 0], return_counts=True)
        keys, counts = _added_up(np.concatenate([keys, new_keys]), np.concatenate([counts, new_counts]))
        if len(keys) > MOST_PAIRS:
            kept = counts > np.median(counts)
            keys, counts = keys[kept], counts[kept]
    return singles, keys, counts


def add_phrases(path: Path, words: Words, discount: int) -> Words:
    """Join the phrases in the token file, and return the tokenizer that does the same to new text."""
    for threshold in THRESHOLDS:
        singles, keys, counts = _count(path, len(words))
        first, second = keys >> 32, keys & 0xFFFFFFFF  # The reverse of `pair_keys`.
        strong = (counts - discount) * float(singles.sum()) > threshold * singles[first].astype(float) * singles[second]
        if not strong.any():
            break
        words = words.with_phrases(zip(first[strong].tolist(), second[strong].tolist(), strict=True))
        join_phrases(path, words.passes[-1])
    return words
