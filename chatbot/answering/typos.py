"""Mend typos with the words of the stored questions."""

from collections.abc import Mapping

from chatbot.index.index import Index
from chatbot.index.sketches import FIRST_DENSE_SCRIPT
from chatbot.text import english

LETTERS = "abcdefghijklmnopqrstuvwxyz"
MOST_MENDED = 4
SHORTEST, LONGEST = 3, 24
SHORTEST_FOREIGN = 7  # Without a word list for the language, only a long word is safe to call misspelt.
SHORTEST_MISTYPED = 5  # With one letter changed, a shorter word is too many other words.


def _neighbours(word: str) -> list[str]:
    """One slip away: a letter dropped, doubled, swapped or mistyped. The first letter is rarely the wrong one."""
    letters = LETTERS if word.isascii() else LETTERS + "".join(sorted(set(word)))
    found = [word[1] + word[0] + word[2:]]
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        rest = tail[1:]
        found += [head + rest, head + tail[1:2] + tail[:1] + tail[2:]]
        found += [head + letter + tail for letter in letters]
        if len(word) >= SHORTEST_MISTYPED:
            found += [head + letter + rest for letter in letters]
    return found


def _may_be_misspelt(word: str, shortest: int) -> bool:
    is_spelt = word.isalpha() and ord(word[0]) < FIRST_DENSE_SCRIPT
    return shortest <= len(word) <= LONGEST and english.rank(word) is None and is_spelt


def mend(text: str, index: Index, synonyms: Mapping[str, str]) -> str:
    """Replace words that are neither English nor the bot's with a word of the bot's that is one slip away."""
    found, shortest = text.split(), SHORTEST_FOREIGN if index.matcher.is_foreign else SHORTEST
    if not (odd := [word for word in found if _may_be_misspelt(word, shortest)]):
        return text
    unknown = [word for word, count in zip(odd, index.frequency(odd), strict=True) if not count]
    mended = {}
    for word in unknown[:MOST_MENDED]:
        neighbours = [synonyms.get(neighbour, neighbour) for neighbour in _neighbours(word)]
        if (counts := index.frequency(neighbours)).any():
            mended[word] = neighbours[counts.argmax()]
    return " ".join(mended.get(word, word) for word in found)
