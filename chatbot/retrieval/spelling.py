"""Mend typos with the words of the stored questions."""

from collections.abc import Mapping

from chatbot.retrieval.index import Index
from chatbot.retrieval.lexical import FIRST_DENSE_SCRIPT
from chatbot.text import english

LETTERS = "abcdefghijklmnopqrstuvwxyz"
MOST_MENDED = 4


def _neighbours(word: str) -> list[str]:
    """One slip away: a letter dropped, doubled, swapped or mistyped. The first letter is rarely the wrong one."""
    letters = LETTERS if word.isascii() else LETTERS + "".join(set(word))
    found = [word[1] + word[0] + word[2:]]
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        rest = tail[1:]
        found += [head + rest, head + tail[1:2] + tail[:1] + tail[2:]]
        found += [head + letter + tail for letter in letters]
        found += [head + letter + rest for letter in letters] if len(word) > 4 else []
    return found


def mend(text: str, index: Index, synonyms: Mapping[str, str]) -> str:
    """Replace words that are neither English nor the bot's with a word of the bot's that is one slip away."""
    found = text.split()
    # Without a word list for the language, only a long word is safe to call misspelt.
    shortest = 3 if index.foreignness < 0.5 else 7
    odd = [
        w
        for w in found
        if shortest <= len(w) <= 24 and english.rank(w) is None and w.isalpha() and ord(w[0]) < FIRST_DENSE_SCRIPT
    ]
    if not odd:
        return text
    mended = {}
    for word in [word for word, count in zip(odd, index.frequency(odd), strict=True) if not count][:MOST_MENDED]:
        neighbours = [synonyms.get(neighbour, neighbour) for neighbour in _neighbours(word)]
        if (counts := index.frequency(neighbours)).any():
            mended[word] = neighbours[counts.argmax()]
    return " ".join(mended.get(word, word) for word in found)
