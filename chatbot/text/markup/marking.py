"""Find a sentence of an answer's source in its displayed text, where the markup in and around it has gone."""

from bisect import bisect_left
from itertools import takewhile

from chatbot.text.markup.display import displayed
from chatbot.text.markup.styled import Stretch

LEAST_FOUND = 0.5  # The share of a passage's letters that must be found.
SHORTEST_END = 6  # Fewer letters than this could be anywhere.
LONGEST_INSERTION = 500  # Formatting can put an address into a passage, from a definition elsewhere.


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _opening_found(sought: str, letters: str) -> int:
    """The length of the longest opening of `sought` that occurs."""
    return bisect_left(range(1, len(sought) + 1), True, key=lambda size: sought[:size] not in letters)


def _punctuation(text: str) -> int:
    """How many marks the text opens with."""
    return sum(1 for _ in takewhile(lambda character: not character.isalnum() and not character.isspace(), text))


def _by_letters(text: str, passage: str) -> Stretch | None:
    """By its two ends, whatever marks lie between the letters."""
    letters, sought = _letters(text), _letters(passage)
    if not (head := _opening_found(sought, letters)):
        return None
    first = letters.find(sought[:head])
    after = first + head
    rest, following = sought[head:], letters[after : after + len(sought) + LONGEST_INSERTION]
    tail = _opening_found(rest[::-1], following[::-1])
    if tail >= SHORTEST_END:
        after += following.find(rest[-tail:]) + tail
    if head + tail < LEAST_FOUND * len(sought):
        return None
    places = [at for at, character in enumerate(text) if character.isalnum()]
    start, end = places[first], places[after - 1] + 1
    start -= min(_punctuation(passage), _punctuation(text[:start][::-1]))
    end += min(_punctuation(passage[::-1]), _punctuation(text[end:]))
    return Stretch(start, end, "passage")


def find_passage(text: str, passage: str) -> Stretch | None:
    """`text` is the displayed answer, and `passage` a sentence of the same answer as `readable` gives it."""
    shown = displayed(passage).text.strip()
    for spelling in (passage, shown):  # In code, it stays as typed.
        if spelling and (start := text.find(spelling)) >= 0:
            return Stretch(start, start + len(spelling), "passage")
    return _by_letters(text, shown)
