"""A cleaned text as the guards see it: its stems, codes, names, denials and direction."""

import re
from collections.abc import Sequence
from functools import lru_cache

from chatbot.retrieval import lexicon
from chatbot.text import english
from chatbot.text.normalize import UNSPACED

_HAN_NUMERALS = "".join([*lexicon.HAN_DIGITS, *lexicon.HAN_UNITS])
_UNSPACED_OPPOSITES = sorted(
    (w for pair in lexicon.OPPOSITES for side in pair for w in side if w[0] > "\u3400"), key=len, reverse=True
)
# Unspaced text is read by the character, apart from numerals and listed words. "能不能" asks; it does not deny.
_TOKEN = re.compile(
    rf"([{UNSPACED}])[不没沒]\1|[{_HAN_NUMERALS}]+|{'|'.join(_UNSPACED_OPPOSITES)}|失败|[{UNSPACED}]|[^\s{UNSPACED}]+"
)
LONGEST = 150
DIGITS = re.compile(r"\d+")


def _poles() -> dict[str, list[tuple[int, int]]]:
    """For each listed word, or its stem if it is long: the number of its pair of opposites, and its side."""
    poles: dict[str, list[tuple[int, int]]] = {}
    for number, pair in enumerate(lexicon.OPPOSITES):
        for side, listed in enumerate(pair):
            for word in listed:
                poles.setdefault(english.stem(word) if len(word) > 5 else word, []).append((number, side))
    return poles


_POLES = _poles()


def _han_number(numeral: str) -> str:
    if not lexicon.HAN_UNITS.keys() & set(numeral):
        return "".join(str(lexicon.HAN_DIGITS[digit]) for digit in numeral)
    total = digit = 0
    for character in numeral:
        if character in lexicon.HAN_UNITS:
            total, digit = total + (digit or 1) * lexicon.HAN_UNITS[character], 0
        else:
            digit = lexicon.HAN_DIGITS[character]
    return str(total + digit)


def _tokens(text: str) -> list[str]:
    if text.isascii():
        return [lexicon.NUMBER_WORDS.get(word, word) for word in text.split()]
    found = (match[1] or match[0] for match in _TOKEN.finditer(text))
    # A lone "一" is mostly an article.
    return [_han_number(t) if t[0] in _HAN_NUMERALS and t != "一" else lexicon.NUMBER_WORDS.get(t, t) for t in found]


@lru_cache(maxsize=1 << 14)
def _word(word: str) -> tuple[str, float, str, list[tuple[int, int]]]:
    """A word's stem, its weight, whether it is a "code" or a "name", and the poles that it belongs to."""
    stem = english.stem(word) if word.isalpha() or "'" in word else word
    bare = word.removesuffix("'s") if english.rank(word) is not None else word.removesuffix("s").removesuffix("'")
    is_name = english.is_name(word) or english.is_name(bare)
    weight = 0.1 if word in lexicon.OTHER_FUNCTION_WORDS else english.weight(word)
    kind = "code" if DIGITS.search(word) or word[-1] in "+#" else "name" if is_name and weight > 0.1 else ""
    poles = _POLES.get(word) or _POLES.get(stem) or _POLES.get(stem + "e") or []
    return lexicon.ALIKE.get(stem, stem), weight, kind, poles


class Reading:
    """What the guards need to know of one cleaned text."""

    def __init__(self, text: str) -> None:
        self.words = _tokens(text)[:LONGEST] or ["?"]
        self.word_set = set(self.words)
        facts = list(map(_word, self.words))
        self.stems = [fact[0] for fact in facts]
        self.weights = {fact[0]: fact[1] for fact in facts}
        self.codes = {fact[0] for fact in facts if fact[2] == "code"}
        self.names = {fact[0] for fact in facts if fact[2] == "name"}
        self.poles = {pole for fact in facts for pole in fact[3]}
        if not self.word_set.isdisjoint(lexicon.SWITCHING):
            self.poles |= self._particles()
        self.negative = not self.word_set.isdisjoint(lexicon.NEGATORS)
        self.sought = (found := lexicon.SOUGHT.search(text)) and found.lastgroup

    def _particles(self) -> set[tuple[int, int]]:
        for at, word in enumerate(self.words):
            if word in lexicon.SWITCHING:
                # Only "turn" and "switch" are split from their particle by more than a word.
                for later in self.words[at + 1 : at + (8 if word.startswith(("turn", "switch")) else 3)]:
                    if "+" + later in _POLES:
                        return {
                            pole
                            for pole in _POLES["+" + later]
                            if (pole[0] == 0) == word.startswith(("turn", "switch", "toggle", "power"))
                        }
        return set()

    def content_after(self, at: int) -> list[int]:
        places = range(at + 1, min(at + 7, len(self.words)))
        return [p for p in places if self.weights[self.stems[p]] > 0.1 and self.words[p] not in lexicon.FILLERS]

    def content(self) -> list[int]:
        """The places of the words that carry meaning."""
        return [at for at, stem in enumerate(self.stems) if self.weights[stem] > 0.1]

    def denials(self) -> list[tuple[str, bool]]:
        """The stem of each thing denied, and whether it is refused ("don't want", "without") and not just lacking."""
        denied = []
        for at, word in enumerate(self.words):
            if word in lexicon.NEGATORS and (after := self.content_after(at)):
                wished = self.words[after[0]] in lexicon.WISHING and len(after) > 1
                commands = at == 0 and word.startswith("don")
                refuses = word in lexicon.WITHOUT or (
                    word == "nicht" and not self.word_set.isdisjoint(("will", "mochte"))
                )
                denied.append((self.stems[after[wished]], wished or commands or refuses))
        return denied

    def ends(self) -> tuple[set[str], set[str]]:
        """The stems that something goes from, and those that it goes to."""
        origins, goals, current = set[str](), set[str](), None
        marked = not self.word_set.isdisjoint(lexicon.FROM)
        last = ""
        for word, stem in zip(self.words, self.stems, strict=True):
            if word in lexicon.FROM:
                current = origins
            elif word in lexicon.TO and last and last not in lexicon.WISHING:  # Not "how to" or "want to".
                # In "convert PDF to Word", the origin is the word before.
                origins |= {last} if last and not marked else set()
                current = goals
            elif self.weights[stem] > 0.1:
                last = stem
                if current is not None:
                    current.add(stem)
        return origins - goals, goals - origins

    def coverage(self, others: Sequence["Reading"]) -> tuple[float, float]:
        """The share of this text's weight that the others have too, and the weight that they lack."""
        missing = sum(w for stem, w in self.weights.items() if not any(stem in other.weights for other in others))
        return 1 - missing / max(sum(self.weights.values()), 1e-9), missing
