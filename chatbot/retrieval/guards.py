"""Checks for what vectors blur: numbers and codes, names, negation, opposites and direction."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from chatbot.retrieval import lexicon
from chatbot.retrieval.alignment import Leftovers
from chatbot.retrieval.reading import DIGITS, Reading
from chatbot.text import english
from chatbot.text.normalize import is_unspaced

FEW_PHRASINGS = 3
LIGHT = 0.58  # The weight of the commonest two hundred words, such as "now" and "then".
SYNONYM = 0.2  # A word that misses less weight than this has its counterpart.
LONGEST_COMPARED = 100  # Comparing two spellings takes time that grows with the square of their length.


def are_twins(one: Reading, other: Reading) -> bool:
    """Whether two stored questions differ in little but what the guards check."""
    return min(one.coverage([other])[0], other.coverage([one])[0]) >= 0.45


def _denies(one: Reading, other: Reading) -> bool:
    if not one.negative or other.negative or not other.word_set.isdisjoint(lexicon.TROUBLE - one.word_set):
        return False
    # "I can't log in" is well answered by "How do I log in?"; "I don't want to log in" is not.
    opening = other.words[:1] if other.words[0].isascii() else other.words
    seeks_help = not (lexicon.HELP_SEEKING - {one.words[0]}).isdisjoint(opening)
    return any(stem in other.weights and (refused or not seeks_help) for stem, refused in one.denials())


def _reverses(one: Reading, other: Reading) -> bool:
    """Whether one has "unlock" where the other has "lock"."""
    for word in one.word_set - other.word_set:
        if word.startswith(lexicon.REVERSING_PREFIXES):
            for prefix in lexicon.REVERSING_PREFIXES:
                root = word.removeprefix(prefix)
                if root != word and len(root) > 3 and english.rank(root) is not None:
                    stem = english.stem(root)
                    if stem in other.weights and stem not in one.weights and english.stem(word) not in other.weights:
                        return True
    return False


def _wording(asked: Reading, stored: Reading) -> str | None:
    ours, theirs = asked.poles - stored.poles, stored.poles
    opposed = (
        any((pair, 1 - side) in theirs for pair, side in ours) or _reverses(asked, stored) or _reverses(stored, asked)
    )
    if opposed and asked.negative == stored.negative:
        return "opposite"
    if _denies(asked, stored) or _denies(stored, asked):
        return "negation"
    return "direction" if _crosses(asked, stored) else None


def _crosses(asked: Reading, stored: Reading) -> bool:
    if any(text.word_set.isdisjoint(lexicon.TO) and text.word_set.isdisjoint(lexicon.FROM) for text in (asked, stored)):
        return False
    (asked_from, asked_to), (stored_from, stored_to) = asked.ends(), stored.ends()
    crossed = bool(asked_from & stored_to) + bool(asked_to & stored_from)
    says_from = not (asked.word_set | stored.word_set).isdisjoint(lexicon.FROM)
    return not asked_from & stored_from and (crossed == 2 or (crossed == 1 and says_from and not asked_to & stored_to))


def _same_code(one: str, other: str) -> bool:
    """ "x200" is "x 200" and "5th" is "5", but "x200" is not "z200"."""
    return one == other or ((one.isdigit() or other.isdigit()) and DIGITS.findall(one) == DIGITS.findall(other))


def conflict(asked: Reading, phrasings: Sequence[Reading], answer: str, read: Callable[[str], Reading]) -> str | None:
    """The guard that the question trips against an answer's phrasings (the closest first), if any."""
    closest = phrasings[0]
    # A code or name matters if most phrasings have it; where they vary, any will do.
    codes = (
        [code for code in closest.codes if not any(_same_code(code, own) for own in asked.codes)] if asked.codes else []
    )
    names = closest.names - asked.weights.keys() if asked.names else set()
    for kind, lacking, brought in (("number", codes, asked.codes), ("name", names, asked.names)):
        if any(2 * sum(mark in phrasing.weights for phrasing in phrasings) > len(phrasings) for mark in lacking):
            new = {
                m
                for m in brought
                if not any(m in p.weights or any(_same_code(m, c) for c in p.codes) for p in phrasings)
            }
            if new and (new if kind == "number" else new - read(answer).weights.keys()):
                return kind
    guard = _wording(asked, closest)
    # If a good part of the phrasings are worded the question's way, the answer covers both.
    if guard and sum(_wording(asked, phrasing) is not None for phrasing in phrasings) >= min(
        len(phrasings), 1 + len(phrasings) // 4
    ):
        return guard
    return None


def shares_only_a_subject(asked: Reading, phrasings: Sequence[Reading], meaning: float, leftovers: Leftovers) -> bool:
    """As "my laptop is broken" does with "how long is a laptop's warranty": one noun carries the match, and each side
    has a weighty word that the other lacks. Many phrasings show a broad answer, which may fit all the same.
    """
    shared = sum(weight > 0.1 and stem in phrasings[0].weights for stem, weight in asked.weights.items())
    both_differ = leftovers.missed > max(0.55, meaning - 0.04) and leftovers.unechoed > 0.4
    return len(phrasings) <= FEW_PHRASINGS and 0 < shared <= 2 and both_differ


def swaps_a_word(asked: Reading, known: Sequence[Reading], leftovers: Leftovers) -> bool:
    """The same sentence but for one thing named: "dose for children" and "dose for adults".

    `known` is the answer's phrasings, the closest first, and its text. Vectors cannot tell such a pair from synonyms,
    so all but the closest are doubted. Verbs are let through, since people vary them freely.
    """
    stored = known[0]
    ours, theirs = asked.content(), stored.content()
    shared = 0
    for end in (0, -1):
        while ours and theirs and asked.stems[ours[end]] == stored.stems[theirs[end]]:
            del ours[end], theirs[end]
            shared += 1
    if not (ours and theirs and shared) or len(known) > FEW_PHRASINGS + 1:
        return False
    one, other = ("".join(text.words[at] for at in places) for text, places in ((asked, ours), (stored, theirs)))
    if max(len(ours), len(theirs)) > (3 if is_unspaced(one) and shared > 1 else 1) or leftovers.missed < SYNONYM:
        return False
    is_verb = any(
        at and text.words[at - 1] in lexicon.BEFORE_A_VERB for text, at in ((asked, ours[0]), (stored, theirs[0]))
    )
    is_light = asked.weights[asked.stems[ours[0]]] < LIGHT
    spellings = SequenceMatcher(None, one[:LONGEST_COMPARED], other[:LONGEST_COMPARED])
    return not is_verb and not is_light and spellings.ratio() < 0.8
