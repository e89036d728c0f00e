"""Read a corpus once and write its token ids to a file.

Text is first cut at white space, and each distinct chunk gets a number. The tokenizer then sees each chunk once,
however often it occurs. Numbering starts afresh in each volume, which bounds the memory.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from chatbot.errors import ChatbotError
from chatbot.text.tokenizers import Pieces, Tokenizer, Words
from chatbot.training import phrases
from chatbot.training.settings import Settings

SENTENCE_END, DOCUMENT_END = -1, -2
_ENDS = ("\0", "\0\0")  # Corpora hold no NUL, so these chunks can stand for the two ends.
CHARACTERS_PER_READ = 1 << 18
CHARACTERS_PER_VOLUME = 12_000_000
CHUNKS_PER_READ = 1 << 20
PIECE_TRAINING_CHARACTERS = 1_000_000
MAX_DISTINCT_WORDS = 5_000_000
MIN_TOKENS, MIN_VOCABULARY = 100, 4


class TooLittleText(ChatbotError):
    """Its message does not yet name the files."""


def _marked(sentences: Iterable[str]) -> Iterator[list[str]]:
    parts, size = [], 0
    for sentence in sentences:
        parts.append(f"{sentence} \0" if sentence else "\0\0")
        size += len(sentence) + 1
        if size > CHARACTERS_PER_READ:
            yield " ".join(parts).split()
            parts, size = [], 0
    yield " ".join(parts).split()


def _write_volumes(sentences: Iterable[str], folder: Path) -> list[Path]:
    """Write `N.ids`, the chunks' numbers in order, and `N.txt`, the chunks themselves."""
    reads, volumes = _marked(sentences), list[Path]()
    for first in reads:
        volumes.append(volume := folder / f"{len(volumes)}.ids")
        numbers = defaultdict(count(2).__next__, {end: number for number, end in enumerate(_ENDS)})
        characters = 0
        with volume.open("wb") as file:
            for chunks in chain([first], reads):
                known = len(numbers)
                file.write(np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks)).data)
                characters += sum(map(len, islice(reversed(numbers), len(numbers) - known)))
                if characters > CHARACTERS_PER_VOLUME:
                    break
        volume.with_suffix(".txt").write_bytes("\n".join(numbers).encode(errors="replace"))
    return volumes


def _chunks(volume: Path) -> list[str]:
    return volume.with_suffix(".txt").read_bytes().decode().split("\n")


def _numbers(volume: Path) -> Iterator[np.ndarray]:
    with volume.open("rb") as file:
        while len(numbers := np.fromfile(file, np.int32, CHUNKS_PER_READ)):
            yield numbers


def _count_words(volumes: list[Path], kind: type[Tokenizer]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for volume in volumes:
        chunks = _chunks(volume)
        times = sum((np.bincount(part, minlength=len(chunks)) for part in _numbers(volume)), np.zeros(len(chunks), int))
        for chunk, number in zip(chunks, times.tolist(), strict=True):
            for word in kind.split(chunk):
                counts[word] = counts.get(word, 0) + number
        if kind is Pieces:
            counts = _commonest(counts, 4 * PIECE_TRAINING_CHARACTERS)
        elif len(counts) > MAX_DISTINCT_WORDS:
            counts = Counter(dict(counts.most_common(MAX_DISTINCT_WORDS // 2)))
    return counts


def _commonest(counts: Counter[str], characters: int) -> Counter[str]:
    ranked = counts.most_common()
    return Counter(dict(ranked[: np.searchsorted(np.cumsum([len(word) for word, _ in ranked]), characters)]))


def _build_tokenizer(volumes: list[Path], settings: Settings, inherited: Tokenizer | None) -> Tokenizer:
    if isinstance(inherited, Pieces):
        return inherited
    whole_words = settings.words or settings.phrases or inherited is not None
    counts = _count_words(volumes, Words if whole_words else Pieces)
    if not counts:
        raise TooLittleText("the corpus is empty: it has no words")
    if not whole_words:
        characters = sum(len(word) * number for word, number in counts.items())
        size = settings.pieces or int(np.clip(characters // 200, 1000, 24_000))
        return Pieces.train(_commonest(counts, PIECE_TRAINING_CHARACTERS), size)
    frequent = Counter({word: number for word, number in counts.items() if number >= settings.min_count})
    vocabulary = [word for word, _ in frequent.most_common()]
    if not inherited and len(vocabulary) < MIN_VOCABULARY:
        raise TooLittleText(f"the corpus is too small: {len(vocabulary)} words reach --min-count {settings.min_count}")
    return inherited.with_words(vocabulary) if inherited else Words.of(vocabulary)


def _expand(volume: Path, tokenizer: Tokenizer) -> Iterator[np.ndarray]:
    chunks, spellings, sizes = _chunks(volume), [np.array([SENTENCE_END, DOCUMENT_END], np.int32)], [1, 1]
    for start in range(len(_ENDS), len(chunks), 20_000):
        encoded = tokenizer.encode(chunks[start : start + 20_000])
        spellings.append(np.fromiter(chain.from_iterable(encoded), np.int32))
        sizes += map(len, encoded)
    ids, lengths = np.concatenate(spellings), np.array(sizes, np.int32)
    ends = np.cumsum(lengths, dtype=np.int32)
    for numbers in _numbers(volume):
        taken = lengths[numbers]
        places = np.repeat(ends[numbers] - np.cumsum(taken, dtype=np.int32), taken)
        yield ids[places + np.arange(len(places), dtype=np.int32)]


def tokenize(sentences: Iterable[str], path: Path, settings: Settings, inherited: Tokenizer | None) -> Tokenizer:
    """Write int32 ids to `path`, with a mark after each sentence and each document."""
    volumes = _write_volumes(sentences, path.parent)
    tokenizer = _build_tokenizer(volumes, settings, inherited)
    total = 0
    with path.open("wb") as file:
        for volume in volumes:
            for ids in _expand(volume, tokenizer):
                file.write(ids.data)
                total += int(np.count_nonzero(ids >= 0))
            volume.unlink()
            volume.with_suffix(".txt").unlink()
    if total < MIN_TOKENS:
        raise TooLittleText(f"the corpus is too small: {total} tokens, and training needs at least {MIN_TOKENS}")
    if isinstance(tokenizer, Words):
        for joins in tokenizer.passes:
            phrases.rewrite(path, joins)
        return phrases.add_phrases(path, tokenizer, settings.min_count) if settings.phrases else tokenizer
    return tokenizer
