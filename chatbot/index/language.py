"""How much of a text is beyond its encoder, judged by how badly the tokenizer fits it."""

from collections.abc import Sequence

from chatbot.encoders.vocabulary import Vocabulary
from chatbot.text.normalize import is_unspaced

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOSTLY_FOREIGN = 0.5
# Pieces a word: a tokenizer spends about 1.2 on its own language and 2 or more on another.
USUAL, NATIVE, FOREIGN = 1.2, 1.55, 2.05
PRIOR_WORDS = 10  # A few words say little, so the count starts from this many usual ones.
WORDS_READ = 40
# The shares of characters in a script unknown to the tokenizer at which a text begins to be, and is wholly, foreign.
FEW_UNREAD, MANY_UNREAD = 0.1, 0.6


def foreignness(vocabulary: Vocabulary, texts: Sequence[str]) -> float:
    """0 for cleaned texts in the encoder's language, up to 1 for texts that it knows nothing of."""
    found = [word for text in texts for word in text.split()[:WORDS_READ] if not word.isascii() or word.isalpha()]
    distinct = list(set(found))
    counts = dict(zip(distinct, vocabulary.piece_counts(distinct), strict=True))
    pieces = [counts[word] for word in found if counts[word] and not is_unspaced(word)]
    pieces_a_word = (sum(pieces) + PRIOR_WORDS * USUAL) / (len(pieces) + PRIOR_WORDS)
    unread = sum(len(word) for word in found if not counts[word]) / max(1, sum(map(len, found)))
    by_pieces = (pieces_a_word - NATIVE) / (FOREIGN - NATIVE)
    by_script = (unread - FEW_UNREAD) / (MANY_UNREAD - FEW_UNREAD)
    return min(1.0, max(0.0, by_pieces, by_script))
