"""The commonest English words: which are real, which carry meaning and which are names."""

import math
from functools import cache

from chatbot.files import PRETRAINED

FUNCTION_WEIGHT = 0.1
FULL_WEIGHT_RANK = 8103  # A word that is rarer than this weighs 1.
FUNCTION_WORDS = frozenset(
    """a about am an and any anything are aren't as at be been being but by can can't cannot cant could couldn't did
    didn't didnt do does doesn't doesnt doing don't dont for from had has hasn't have haven't havent he her
    here him his how how's i i'd i'll i'm i've if im in into is isn't it it's its ive just me might much my no
    not of on one or our please shall she should so some something than that that's the their them then there
    there's these they this those to u ur us very was wasn't we were what what's whats when where where's
    which who why will with won't would you you're your yours""".split()
)


@cache
def ranks() -> dict[str, int]:
    """0 for the commonest word. A name is listed with its capital."""
    listed = (PRETRAINED / "english.txt").read_text(encoding="utf-8").split("\n")
    return dict(zip(listed, range(len(listed)), strict=True))


def rank(word: str) -> int | None:
    known = ranks()
    return known.get(word, known.get(word.capitalize()))


def is_name(word: str) -> bool:
    return word.capitalize() in ranks()


def weight(word: str) -> float:
    """How much of a question's meaning a word is likely to carry, up to 1."""
    if word in FUNCTION_WORDS:
        return FUNCTION_WEIGHT
    place = rank(word)
    return 1.0 if place is None else min(1.0, math.log(place + 2) / math.log(FULL_WEIGHT_RANK))


def stem(word: str) -> str:
    """Crude, but the same for most forms of a word."""
    for ending in ("ing", "ies", "ied", "ed", "es", "'s", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)]
            break
    return word[:-1][:6] if len(word) > 3 and word[-1] == word[-2] else word[:6]
