"""Whether two like spellings are one word. A shared stem does not prove it: "customs" and "customer" have one."""

import re
from itertools import product

from chatbot.answering import spelling
from chatbot.encoders.vocabulary import Vocabulary
from chatbot.text import english

# The cosines from which two words are forms of one: if their endings suggest it, and if they do not.
RELATED, CLOSELY_RELATED = 0.3, 0.7
SHORTEST_ROOT, LONGEST_ENDING = 4, 3
_AMERICAN = {"our": "or", "[ao]e": "e", r"re\b": "er", "z": "s", r"ence\b": "ense", "ph": "f"}
_SOUNDS = {"ph": "f", "[ckqxz]": "s", "(?<=.)[aeiouyh]": "", r"(.)\1+": r"\1"}
_ENDING = re.compile(
    r"(?:[aeiy]|al|ar|er|or|ed|ic|ical|[ae]?nt|[ae]?nc[ey]|[ai]ble|ous|(?:at|t|s)?(?:ion|ive|ory)|ing|ment|i?ness|ity"
    r"|ly|ally|ful|ism|ist|ish|ese|i?an|i[sz]e|i[sz]ation|ated?|ary|sis|tic)?s?"
)
_GRAMMATICAL_PREFIXES = frozenset("re un de dis non pre mis in im".split())


def _respelt(word: str, changes: dict[str, str]) -> str:
    for pattern, replacement in changes.items():
        word = re.sub(pattern, replacement, word)
    return word


def _sounds(word: str) -> set[str]:
    """Its consonants, in no order: what survives bad spelling."""
    return {"".join(sorted(_respelt(base, _SOUNDS))) for base in english.bases(word)}


def _is_misspelling(odd: str, word: str) -> bool:
    if english.rank(odd) is not None:
        return False
    if spelling.slip(odd, word):
        return spelling.is_typo(odd, word, is_capitalised=english.is_name(word))
    return not spelling.is_rare(word) or bool(_sounds(odd) & _sounds(word))


def _is_part_of(part: str, word: str) -> bool:
    """As in a compound, a clipped word or "reinstall"; not as citalopram is of escitalopram."""
    if word.startswith(part):
        return len(word) - len(part) > LONGEST_ENDING
    prefix = word.removesuffix(part)
    return prefix != word and (prefix in _GRAMMATICAL_PREFIXES or len(prefix) > LONGEST_ENDING)


def _differ_by_an_ending(one: str, other: str) -> bool:
    shared = spelling.shared_start(one, other)
    cuts = range(max(SHORTEST_ROOT, shared - LONGEST_ENDING), shared + 1)
    return any(_ENDING.fullmatch(one[at:]) and _ENDING.fullmatch(other[at:]) for at in cuts)


def _are_one_by_spelling(one: str, other: str) -> bool:
    if _is_misspelling(one, other) or _is_misspelling(other, one):
        return True
    if spelling.slip(one, other) is spelling.Slip.SWAPPED:
        return True
    return any(
        _respelt(ours, _AMERICAN) == _respelt(theirs, _AMERICAN) or _is_part_of(*sorted([ours, theirs], key=len))
        for ours, theirs in product(english.bases(one), english.bases(other))
    )


def are_one_word(one: str, other: str, vocabulary: Vocabulary) -> bool:
    if _are_one_by_spelling(one, other):
        return True
    ours, theirs = vocabulary.vectors([one, other])
    likeness = float(ours @ theirs)
    has_one_root = english.stem(one) == english.stem(other) or _differ_by_an_ending(one, other)
    if max(vocabulary.piece_counts([one, other])) == 1:
        return likeness >= (RELATED if has_one_root else CLOSELY_RELATED)
    # The vector of a word in pieces tells of its spelling more than its meaning, so it counts for little.
    are_listed = one in english.ranks() and other in english.ranks()
    return has_one_root or (are_listed and one[-1] != other[-1] and likeness >= CLOSELY_RELATED)
