"""Split raw text into words, figures and marks, keeping the signs, points and capitals that cleaning drops."""

import re
import unicodedata
from typing import NamedTuple

from chatbot.answering import numerals, word_lists
from chatbot.text import english
from chatbot.text.normalize import UNSPACED, fold

CURRENCIES = "$€£¥₹"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_TOKEN = re.compile(
    # "X-200", "1,500.50", "9:30", "5mg" and "H1N1" are each one figure.
    r"(?P<figure>(?:[a-z]{1,3}-(?=\d)|[a-z]*)\d+(?:[.,:/]\d+)*(?:[a-z][a-z\d]*)?)"
    rf"|(?P<abbreviation>(?:[a-z]\.)+[a-z]\b\.?)"
    rf"|(?P<letter>[a-z](?:\+\+|[+#](?![a-z\d])|-(?!\w))|ab[+-](?!\w)|[a-z](?!{_LETTER}|['&-]{_LETTER}))"
    rf"|(?P<word>零下|[{numerals.HAN}]+|[{UNSPACED}]|{_LETTER}+(?:(?:['&]|(?<!{_LETTER}{{2}})-){_LETTER}+)*)"
    r"|(?P<mark>[<>]=?|\S)",
    re.IGNORECASE,
)
_BARE_POINT = re.compile(r"(?<![^\s($-])\.(?=\d)")  # As in ".5".
_PLAIN_MARKS = str.maketrans("−–‑‘’´⁄", "---'''/")


class Token(NamedTuple):
    kind: str
    text: str  # Folded.
    has_capital: bool
    is_joined: bool  # No space comes before it.

    @property
    def carries_meaning(self) -> bool:
        is_function_word = self.text in english.FUNCTION_WORDS or self.text in word_lists.OTHER_FUNCTION_WORDS
        return self.kind == "word" and not is_function_word


EDGE = Token("mark", "", has_capital=False, is_joined=False)


class Tokens:
    def __init__(self, raw: str) -> None:
        text = raw if raw.isascii() else unicodedata.normalize("NFKC", raw).translate(_PLAIN_MARKS)
        self.found: list[Token] = []
        end = None
        for match in _TOKEN.finditer(_BARE_POINT.sub("0.", text)):
            written = match[0]
            self.found.append(
                Token(match.lastgroup or "", fold(written), written.lower() != written, match.start() == end)
            )
            end = match.end()

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, at: int) -> Token:
        """`EDGE` beyond either end."""
        return self.found[at] if 0 <= at < len(self.found) else EDGE

    def phrase(self, start: int, end: int) -> str:
        return " ".join(token.text for token in self.found[max(start, 0) : max(end, 0)])
