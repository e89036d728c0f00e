"""Read a text's figures: its numbers, codes and single letters, each with the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import takewhile

from chatbot.answering import numerals
from chatbot.answering.verify.literals import amounts
from chatbot.answering.verify.literals.tokens import CURRENCIES, Token, Tokens
from chatbot.text import english

OVER, UNDER = 1, -1
LONGEST_BOUND = 4  # In tokens, as in "no more than $".
NEIGHBOUR_REACH = 2
MOST_NUMBER_WORDS = 8
TEN = 10
_PARTS = re.compile(r"(?P<prefix>[a-z]*)-?(?P<digits>\d+(?:[.,:/]\d+)*)(?P<suffix>.*)")
_VERSION = re.compile(r"\d+\.\d*[1-9]0+")  # Python 3.10 is not 3.1.
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_HALVES_OF_DAY = ("am", "pm")
_MINUS = ("minus", "negative", "负", "零下")
_LETTERS_THAT_ARE_WORDS = frozenset("aiuryoewzn")  # In English, in text messages or in other languages.
_PRONOUNS = frozenset("iu")
_DETERMINERS = frozenset("a an the this that which my your our no any each every another per".split())
_NEVER_AFTER_AN_ARTICLE = frozenset("is are was do does and or for in on to with of have has".split())


def _bounds(over: str, under: str) -> dict[str, int]:
    return dict.fromkeys(over.split("|"), OVER) | dict.fromkeys(under.split("|"), UNDER)


_BOUNDS_BEFORE = _bounds(
    ">|>=|≥|over|above|exceeding|at least|more than|greater than|higher than|larger than|bigger than|longer than"
    "|older than|heavier than|no less than|not less than|uber|mehr als|plus de|mas de|超 过|大 于|高 于|至 少",
    "<|<=|≤|under|below|up to|at most|less than|fewer than|lower than|smaller than|shorter than|younger than"
    "|lighter than|no more than|not more than|unter|weniger als|moins de|menos de|不 超 过|小 于|低 于|不 到",
)
_BOUNDS_AFTER = _bounds(
    "+|or more|or over|and over|or above|and above|or older|and older|or later|or higher|以 上",
    "or less|or fewer|or under|and under|or below|and below|or younger|or earlier|or lower|以 下",
)


class Certainty(IntEnum):
    """That a token is a figure at all."""

    PRONOUN = 0  # As with "I".
    ARTICLE = 1  # As with "a".
    LIKELY = 2  # As with "one", "second" and most letters.
    SURE = 3


@dataclass(frozen=True, slots=True)
class Figure:
    written: str
    certainty: Certainty = Certainty.SURE
    values: tuple[float, ...] = ()  # What it may stand for. One with none is compared as written.
    prefix: str = ""
    suffix: str = ""
    unit: amounts.Unit | None = None
    bound: int = 0
    start: int = 0
    end: int = 0
    before: str = ""  # The tokens right beside it.
    after: str = ""
    label: str = ""  # The stems of the nearest words that carry meaning: "error" 404, and 2 "bags".
    counted: str = ""


def _in_digits(tokens: Tokens, at: int) -> Figure:
    written, following = tokens[at].text, tokens[at + 1].text.replace(".", "")
    if not (parts := _PARTS.fullmatch(written)):
        return Figure(written, end=at + 1)
    prefix, digits, suffix, end = parts["prefix"], parts["digits"], parts["suffix"], at + 1
    unit = None if prefix else amounts.UNITS.get(suffix)
    if not suffix and following in _HALVES_OF_DAY:
        suffix, end = following, end + 1
    if suffix in _HALVES_OF_DAY or ":" in digits:
        values = amounts.clock_times(digits, suffix if suffix in _HALVES_OF_DAY else "")
        return Figure(written, values=tuple(values), unit=amounts.Unit("clock", 1), end=end)
    values = amounts.values(digits)
    scale = numerals.SCALES.get(following) or numerals.HAN_SCALES.get(following)
    if suffix in ("k", "ks") and not prefix:  # Thousands, or a name such as 401(k).
        values, suffix = [*(value * numerals.SCALES["thousand"] for value in values), *values], ""
    elif scale:
        values, end = [value * scale for value in values], end + 1
    suffix = "" if unit or suffix in _ORDINAL_ENDINGS else suffix
    return Figure(written, values=tuple(values), prefix=prefix, suffix=suffix, unit=unit, end=end)


def _in_words(tokens: Tokens, start: int) -> Figure:
    """As in "two hundred and twenty-first"."""
    total = part = 0
    end = start
    for at in range(start, start + MOST_NUMBER_WORDS):
        word, follows_a_scale = tokens[at].text, tokens[end - 1].text in numerals.SCALES
        small = numerals.CARDINALS.get(word, numerals.ORDINALS.get(word))
        if word in numerals.SCALES:
            part = (part or 1) * numerals.SCALES[word]
            if numerals.SCALES[word] >= numerals.SCALES["thousand"]:
                total, part = total + part, 0
        elif small is not None and (at == start or follows_a_scale or (small < TEN < part and not part % TEN)):
            part += small
        elif word == "-" or (word == "and" and follows_a_scale):
            continue
        else:
            break
        end = at + 1
    first = tokens[start].text
    certainty = Certainty.LIKELY if end == start + 1 and first in numerals.SELDOM_NUMBERS else Certainty.SURE
    return Figure(first, certainty, (total + part,), end=end)


def _letter(tokens: Tokens, at: int) -> Figure:
    letter, following = tokens[at].text, tokens[at + 1]
    if len(letter) > 1:
        return Figure(letter, end=at + 1)
    if following.text in ("positive", "negative"):
        return Figure(letter + ("+" if following.text == "positive" else "-"), end=at + 2)
    ends_a_clause = following.kind == "mark" and following.text in ("", "?", ".", ",", "!", ")")
    has_own_capital = tokens[at].has_capital and tokens[at - 1].kind == "word" and not following.has_capital
    if letter not in _LETTERS_THAT_ARE_WORDS or ends_a_clause:
        certainty = Certainty.LIKELY
    elif letter in _PRONOUNS:
        certainty = Certainty.LIKELY if following.text == "is" else Certainty.PRONOUN
    elif has_own_capital or (letter == "a" and following.text in _NEVER_AFTER_AN_ARTICLE):
        certainty = Certainty.LIKELY
    elif letter == "a" and tokens[at - 2].text in _DETERMINERS:  # "Is the plan a good one" names no plan.
        certainty = Certainty.PRONOUN
    else:
        certainty = Certainty.ARTICLE
    values = (numerals.ROMAN[letter],) if letter in numerals.ROMAN else ()
    return Figure(letter, certainty, values, end=at + 1)


def _counts_nothing(tokens: Tokens, at: int) -> bool:
    """As in "which one", "one of", "a second" and "30 second"."""
    word, previous, following = tokens[at].text, tokens[at - 1], tokens[at + 1]
    if word == "one":
        return previous.text in _DETERMINERS or tokens[at - 2].text in ("a", "an") or following.text == "of"
    if word == "second":
        is_timed = previous.kind == "figure" or previous.text in numerals.CARDINALS or previous.text == "per"
        return is_timed or (previous.text == "a" and not following.carries_meaning)
    return False


def _figure_at(tokens: Tokens, at: int) -> Figure | None:
    kind, word = tokens[at].kind, tokens[at].text
    if kind == "figure":
        return _in_digits(tokens, at)
    if kind == "letter":
        return _letter(tokens, at)
    if word in numerals.CARDINALS or word in numerals.ORDINALS or word in numerals.SCALES:
        return None if _counts_nothing(tokens, at) else _in_words(tokens, at)
    if value := numerals.OTHERS.get(word) or numerals.ROMAN.get(word):
        return Figure(word, Certainty.LIKELY, (value,), end=at + 1)
    if word and not word.strip(numerals.HAN):
        certainty = Certainty.LIKELY if word in numerals.SELDOM_NUMBERS else Certainty.SURE
        return Figure(word, certainty, tuple(amounts.values(numerals.han_number(word))), end=at + 1)
    return None


def _has_minus(tokens: Tokens, start: int) -> bool:
    """A hyphen is a sign only if it joins nothing on its left."""
    sign, left = tokens[start - 1], tokens[start - 2]
    if sign.text != "-":
        return sign.text in _MINUS
    hangs_free = not sign.is_joined or left.kind == "mark" or not left.text.isascii()
    return tokens[start].is_joined and hangs_free and left.kind != "figure"


def _nearest_stem(beside: Iterator[Token]) -> str:
    in_the_clause = takewhile(lambda token: token.kind == "word" or token.text in ("-", "#"), beside)
    return next((english.stem(token.text) for token in in_the_clause if token.carries_meaning), "")


def _in_its_place(figure: Figure, tokens: Tokens, start: int) -> Figure:
    """With the sign, the unit, the comparison and the words that stand around it."""
    end, unit, values, bound = figure.end, figure.unit, figure.values, 0
    if values and tokens[start].kind != "letter":
        if tokens[start - 1].text in tuple(CURRENCIES):
            unit, start = amounts.UNITS["$"], start - 1
        if _has_minus(tokens, start):
            values, start = tuple(-value for value in values), start - 1
        unit_at = end + (tokens[end].text == "-")
        if not unit and tokens[unit_at].text in amounts.UNITS:
            unit = amounts.UNITS[tokens[unit_at].text]
            end = unit_at + (tokens[unit_at].kind != "word" or unit.measures == "money")
        for length in range(min(LONGEST_BOUND, start), 0, -1):
            if bound := _BOUNDS_BEFORE.get(tokens.phrase(start - length, start), 0):
                start -= length
                break
        after = (tokens[end].text, tokens.phrase(end, end + 2), tokens.phrase(end + 1, end + 3))
        bound = bound or next((_BOUNDS_AFTER[phrase] for phrase in after if phrase in _BOUNDS_AFTER), 0)
        if not unit and _VERSION.fullmatch(figure.written) and len(values) == 1:
            values = ()
    reach = NEIGHBOUR_REACH if figure.certainty is Certainty.SURE or figure.written in numerals.OTHERS else 1
    return replace(
        figure,
        values=values,
        unit=unit,
        bound=bound,
        start=start,
        end=end,
        before=tokens[start - 1].text,
        after=tokens[end].text,
        label=_nearest_stem(tokens[start - step] for step in range(1, 1 + reach)),
        counted=_nearest_stem(tokens[end + step] for step in range(reach)),
    )


def figures_in(raw: str) -> list[Figure]:
    tokens, found, at = Tokens(raw), list[Figure](), 0
    while at < len(tokens):
        if figure := _figure_at(tokens, at):
            found.append(_in_its_place(figure, tokens, at))
            at = max(figure.end, found[-1].end)
        else:
            at += 1
    return found
