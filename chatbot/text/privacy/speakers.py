"""The names of a log's speakers, wherever they are mentioned."""

import re
from collections.abc import Iterable

from chatbot.text import english
from chatbot.text.normalize import fold, is_unspaced
from chatbot.text.privacy.ordinary_words import is_common, is_never_a_name, is_ordinary
from chatbot.text.privacy.patterns import CLAUSE_END, LETTERS, WORD, text_before

# "Zofia", "jo_bloggs99"
_NAME_PART = re.compile(rf"[{LETTERS}][{LETTERS}0-9_]*")
# Where "AcmeSupport" and "acme_help2" fall into words.
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])|\d+")
# "王小明", "김민수"
_NON_LATIN_RUN = re.compile(r"[^\W\dA-Za-z_]{2,40}")
_FIRST_HANGUL = "\uac00"
_FAMILY_AND_GIVEN_NAME = 3  # Characters: one for the family, then two.
_NEXT_WORD = re.compile(rf" (?P<word>{WORD})(?!\w)(?P<clause_end>{CLAUSE_END})?")

# A speaker with one of these in the name is a company or a role, and its words are not personal.
_IMPERSONAL = frozenset(
    """support help team service care cares shop store bot agent customer user assistant admin chat group desk human
    gpt visitor client operator""".split()
)
_TITLES = frozenset("dr mr mrs ms prof the and van von de".split())
_EVERYDAY_WORDS = 12_000


def _surname_end(first_name: re.Match[str]) -> int:
    """Where the name ends: after "Sarah Jennings" or "Sarah Brown,", but before the "Your" of "Sarah Your order"."""
    following = _NEXT_WORD.match(first_name.string, first_name.end())
    if not following or is_never_a_name(word := following["word"]) or word.isupper():
        return first_name.end()
    ends_clause = following["clause_end"] is not None
    if word[0].isupper():
        is_surname = ends_clause or not is_ordinary(word)
    else:
        is_surname = first_name[0].islower() and ends_clause and not is_ordinary(word)
    return following.end() if is_surname else first_name.end()


class Names:
    """The speakers' names. A name that is also a word, such as Will or Mark, is masked only with its capital."""

    def __init__(self, speakers: Iterable[str] = ()) -> None:
        self._always: set[str] = set()
        self._if_capitalised: set[str] = set()
        self._unspaced: set[str] = set()
        for speaker in speakers:
            self._add_spaced(speaker)
            self._add_unspaced(speaker)
        self._unspaced_initials = {name[0] for name in self._unspaced}
        self._unspaced_lengths = sorted({len(name) for name in self._unspaced}, reverse=True)

    def _add_spaced(self, speaker: str) -> None:
        parts = _NAME_PART.findall(speaker)
        if any(fold(piece) in _IMPERSONAL for part in parts for piece in _JOINT.split(part)):
            return
        for part in map(fold, parts):
            if len(part) > 1 and part not in _TITLES:
                names = self._if_capitalised if is_common(part, _EVERYDAY_WORDS) else self._always
                names.add(part)

    def _add_unspaced(self, speaker: str) -> None:
        for name in _NON_LATIN_RUN.findall(speaker):
            if is_unspaced(name) or name >= _FIRST_HANGUL:
                self._unspaced.add(name)
                if len(name) == _FAMILY_AND_GIVEN_NAME:
                    self._unspaced.add(name[1:])

    def mask(self, text: str) -> str:
        if self._unspaced:
            text = self._mask_unspaced(text)
        if self._always or self._if_capitalised:
            text = self._mask_spaced(text)
        return text

    def _mask_unspaced(self, text: str) -> str:
        """Looks up slices of the text, so that the number of speakers does not matter."""
        pieces, copied = [], 0
        for at, character in enumerate(text):
            if at < copied or character not in self._unspaced_initials:
                continue
            for length in self._unspaced_lengths:
                if text[at : at + length] in self._unspaced:
                    pieces += [text[copied:at], "[name]"]
                    copied = at + length
                    break
        return "".join(pieces) + text[copied:]

    def _mask_spaced(self, text: str) -> str:
        pieces, copied = [], 0
        for found in _NAME_PART.finditer(text):
            if found.start() >= copied and self._is_name(found):
                pieces += [text[copied : found.start()], "[name]"]
                copied = _surname_end(found)
        return "".join(pieces) + text[copied:]

    def _is_name(self, found: re.Match[str]) -> bool:
        word = fold(found[0])
        if word in self._always:
            return True
        if word not in self._if_capitalised or not found[0][0].isupper():
            return False
        before = text_before(found).rstrip()
        opens_sentence = (not before or before[-1] in ".?!") and found.string.startswith(" ", found.end())
        # "Will it fit?" and "in May" name nobody.
        return not (opens_sentence and word in english.FUNCTION_WORDS) and not before.endswith(" in")
