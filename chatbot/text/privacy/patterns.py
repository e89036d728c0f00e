"""Pieces that the patterns share.

Patterns meet text of any length. So a repeat is bounded, or possessive (`*+`, `++`) and tried once for each run.
"""

import re

# `\b` sees no boundary between a Chinese character and a digit, so boundaries are spelt out.
START = r"(?<![A-Za-z0-9_])"
END = r"(?![A-Za-z0-9_])"
# Between a label and its value: " is ", " is: ", " = ".
IS = r"(?:\s++(?:is|was|ist|lautet)\s*+:?\s*+|\s*+[:=：是为]\s*+)"

# Latin, Greek and Cyrillic: the scripts that have capitals.
LETTERS = "A-Za-zÀ-ÖØ-öø-ɏΆ-ώЀ-ӿ"
CAPITAL = "[A-ZÀ-ÖØ-ÞĆČĎŁŐŘŚŞŠŹŻŽΆ-ΩЀ-Я]"
# "Núñez", "O'Neill", "Smith-Jones"
WORD = rf"[{LETTERS}]{{1,40}}+(?:['’-][{LETTERS}]{{1,40}}+){{0,3}}+"
CLAUSE_END = r"(?= ?(?:[,.!?;:)\r\n]|$))"


class Cues:
    """Words without which a pattern cannot match. Looking for them is far quicker than trying the pattern."""

    def __init__(self, listed: str) -> None:
        words = [word.strip() for word in listed.split(",")]
        self.pattern = "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))
        self._search = re.compile(self.pattern).search

    def occur_in(self, text: str) -> bool:
        return self._search(text.lower()) is not None


def text_before(found: re.Match[str], length: int = 24) -> str:
    return found.string[max(0, found.start() - length) : found.start()]


def count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
