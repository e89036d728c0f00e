"""Drop the words that may be one person's own. Names, streets and codes are rare, so this needs no list of them.

A word stays if the owner's text has it, if it is among the commonest in English, or if several people have used it.
Text without spaces goes by pairs of characters.
"""

import re
from collections.abc import Container, Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chatbot.text import english
from chatbot.text.normalize import UNSPACED, is_unspaced, squeeze, words
from chatbot.text.privacy import PLACEHOLDER

PEOPLE = 3
PEOPLE_FOR_A_PAIR = 8  # Where a log names no speakers, one customer may well give a full name in three conversations.
COMMONEST = 1000  # Not far beyond this, words begin to tell of a person: "cancer" is word 2,114.
_CHUNK = re.compile(rf"[{UNSPACED}]+|[^\s{UNSPACED}]+")
_CAPITALISED = re.compile(r"\W*(?P<first>\w)(?P<second>\w)")
_SENTENCE_ENDS = tuple(".!?。！？")


class _Chunk(NamedTuple):
    """What stands between spaces, such as an address with its dots and its @. It is kept or dropped whole."""

    terms: tuple[str, ...]
    capitalised: bool
    like_a_name: bool  # Or like a number.


@lru_cache(maxsize=1 << 16)
def _read(chunk: str) -> _Chunk:
    if is_unspaced(chunk):
        return _Chunk(tuple(chunk[at : at + 2] for at in range(max(1, len(chunk) - 1))), False, False)
    terms, start = tuple(words(chunk)), _CAPITALISED.match(chunk)
    capitalised = bool(start and start["first"].isupper() and start["second"].islower())
    content = [term for term in terms if term not in english.FUNCTION_WORDS]
    like_a_name = any(capitalised or english.is_name(term) or any(map(str.isdigit, term)) for term in content)
    return _Chunk(terms, capitalised, like_a_name)


def _name_pairs(chunks: Iterable[_Chunk]) -> Iterator[tuple[int, str]]:
    """Many are called Sarah and many Smith, so neighbours that look like names must be shared as a pair too."""
    for at, (one, other) in enumerate(pairwise(chunks)):
        if one.like_a_name and other.like_a_name:
            yield at, f"{one.terms[-1]} {other.terms[0]}"


def terms_of(text: str) -> set[str]:
    chunks = list(map(_read, _CHUNK.findall(text)))
    return {term for chunk in chunks for term in chunk.terms}.union(pair for _, pair in _name_pairs(chunks))


def _is_common(word: str) -> bool:
    return word in english.FUNCTION_WORDS or english.ranks().get(word, COMMONEST) < COMMONEST


class Census:
    """Finds the terms that several people have used."""

    def __init__(self) -> None:
        self.shared: set[str] = set()
        self._users: dict[str, tuple[Hashable, ...]] = {}

    def add(self, person: Hashable, text: str) -> None:
        for term in terms_of(text) - self.shared:
            users = self._users.get(term, ())
            if person in users:
                continue
            if len(users) + 1 < (PEOPLE_FOR_A_PAIR if " " in term else PEOPLE):
                self._users[term] = (*users, person)
            else:
                self.shared.add(term)
                del self._users[term]


class RareWords:
    """`public` is the owner's own text."""

    def __init__(self, public: Iterable[str] = ()) -> None:
        self.public = {term for text in public for term in terms_of(text)}
        self._stems = {english.stem(term) for term in self.public if term in english.ranks()}

    def _is_public(self, term: str) -> bool:
        """The owner's own word, or another form of it."""
        return term in self.public or (term in english.ranks() and english.stem(term) in self._stems)

    def _known_characters(self, run: str, pairs: Iterable[str], shared: Container[str]) -> str:
        known = {at for at, pair in enumerate(pairs) if pair in self.public or pair in shared}
        return "".join(letter if at in known or at - 1 in known else " " for at, letter in enumerate(run))

    def dropped_from(self, text: str, shared: Container[str] = ()) -> str:
        """The text without its rare words and masks. `shared` has the terms that several people have used."""
        text = PLACEHOLDER.sub(" ", text)
        found = list(_CHUNK.finditer(text))
        chunks = [_read(match[0]) for match in found]
        unshared = [at for at, pair in _name_pairs(chunks) if pair not in shared and pair not in self.public]
        in_a_rare_pair = {*unshared, *(at + 1 for at in unshared)}
        kept, end, starts_sentence = [], 0, True
        for at, (match, chunk) in enumerate(zip(found, chunks, strict=True)):
            rest = [term for term in chunk.terms if not self._is_public(term)]
            if rest and at not in in_a_rare_pair:
                # In mid-sentence, a capital makes a name of a common word, as in "Mark White".
                common_is_safe = starts_sentence or not chunk.capitalised
                rest = [term for term in rest if term not in shared and not (common_is_safe and _is_common(term))]
            kept.append(text[end : match.start()])
            if not rest:
                kept.append(match[0])
            elif is_unspaced(match[0]):
                kept.append(self._known_characters(match[0], chunk.terms, shared))
            else:
                kept.append(" ")
            end, starts_sentence = match.end(), match[0].endswith(_SENTENCE_ENDS)
        return squeeze("".join(kept))
