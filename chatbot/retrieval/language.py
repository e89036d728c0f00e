"""How much of a text is beyond its encoder, judged by how badly the tokenizer fits it."""

from collections.abc import Sequence

from chatbot.encoders import Encoder
from chatbot.text.normalize import is_unspaced

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Pieces a word: a tokenizer spends about 1.2 on its own language and 2 or more on another.
NATIVE, FOREIGN = 1.55, 2.05
FOREIGN_LEXICAL_WEIGHT = 0.8


def foreignness(encoder: Encoder, texts: Sequence[str]) -> float:
    """0 for cleaned texts in the encoder's language, up to 1 for texts that it knows nothing of."""
    found = [word for text in texts for word in text.split()[:40] if not word.isascii() or word.isalpha()]
    counts = dict(zip(distinct := list(set(found)), encoder.piece_counts(distinct), strict=True))
    pieces = [counts[word] for word in found if counts[word] and not is_unspaced(word)]
    # A few words say little, so start from ten native ones.
    misfit = ((sum(pieces) + 10 * 1.2) / (len(pieces) + 10) - NATIVE) / (FOREIGN - NATIVE)
    unread = sum(len(word) for word in found if not counts[word]) / max(1, sum(map(len, found)))
    return min(1.0, max(0.0, misfit, 2 * unread - 0.2))


def lexical_weight(encoder: Encoder, foreign: float) -> float:
    return encoder.lexical_weight + foreign * (FOREIGN_LEXICAL_WEIGHT - encoder.lexical_weight)
