"""Choose a corpus's pieces or whole words from how often its words occur."""

from collections import Counter

import numpy as np

from chatbot.errors import ChatbotError
from chatbot.text.tokenizers import Pieces, Tokenizer, Words
from chatbot.training.data.text_settings import TextSettings
from chatbot.training.data.volumes import Volume

MIN_WORDS = 4
MAX_DISTINCT_WORDS = 5_000_000  # To bound the memory while counting.
PIECE_TRAINING_CHARACTERS = 1_000_000  # Of distinct words; SentencePiece's time grows with them.
PIECE_COUNTING_CHARACTERS = 4 * PIECE_TRAINING_CHARACTERS  # With room for words that later volumes make common.
CHARACTERS_PER_PIECE = 200  # Of the corpus, so that a small one has few pieces and sees each often.
FEWEST_PIECES = 1000
MOST_PIECES = 24_000


class TooLittleText(ChatbotError):
    """Its message does not yet name the files."""


def choose_tokenizer(volumes: list[Volume], settings: TextSettings, inherited: Tokenizer | None) -> Tokenizer:
    """Inherited pieces stay as they are, and inherited words gain the new ones."""
    if inherited is not None:
        if inherited.has_pieces:
            return inherited
        return inherited.with_words(_frequent_words(volumes, settings.min_count))
    if not settings.whole_words:
        return _train_pieces(volumes, settings.pieces)
    words = _frequent_words(volumes, settings.min_count)
    if len(words) < MIN_WORDS:
        raise TooLittleText(f"the corpus is too small: {len(words)} words reach --min-count {settings.min_count}")
    return Words.of(words)


def _frequent_words(volumes: list[Volume], min_count: int) -> list[str]:
    counts: Counter[str] = Counter()
    for volume in volumes:
        _add_words(counts, volume, Words)
        if len(counts) > MAX_DISTINCT_WORDS:
            counts = Counter(dict(counts.most_common(MAX_DISTINCT_WORDS // 2)))
    _require_words(counts)
    frequent = Counter({word: number for word, number in counts.items() if number >= min_count})
    return [word for word, _ in frequent.most_common()]


def _train_pieces(volumes: list[Volume], size: int | None) -> Pieces:
    counts: Counter[str] = Counter()
    for volume in volumes:
        _add_words(counts, volume, Pieces)
        counts = _commonest(counts, PIECE_COUNTING_CHARACTERS)
    _require_words(counts)
    if size is None:
        characters = sum(len(word) * number for word, number in counts.items())
        size = int(np.clip(characters // CHARACTERS_PER_PIECE, FEWEST_PIECES, MOST_PIECES))
    return Pieces.train(_commonest(counts, PIECE_TRAINING_CHARACTERS), size)


def _add_words(counts: Counter[str], volume: Volume, tokenizer_type: type[Tokenizer]) -> None:
    for chunk, number in volume.chunk_counts():
        for word in tokenizer_type.split(chunk):
            counts[word] = counts.get(word, 0) + number


def _require_words(counts: Counter[str]) -> None:
    if not counts:
        raise TooLittleText("the corpus is empty: it has no words")


def _commonest(counts: Counter[str], characters: int) -> Counter[str]:
    """As many of the commonest words as have this many characters together."""
    ranked = counts.most_common()
    fitting = np.searchsorted(np.cumsum([len(word) for word, _ in ranked]), characters)
    return Counter(dict(ranked[:fitting]))
