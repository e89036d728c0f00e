"""The list of English words that is shipped beside the encoders."""

import re
from collections import Counter
from collections.abc import Iterable

ENGLISH_WORDS = 45_000
WORD = re.compile(r"(?<![.!?] )\b[A-Za-z]+(?:'[a-z]+)?\b")
NAME_LOWER_SHARE = 0.15  # A name is in lower case less often than this, in mid-sentence.


def _ignoring_case(spellings: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for spelling, number in spellings.items():
        counts[spelling.lower()] += number
    return counts


def english_words(text: Iterable[str]) -> list[str]:
    """The commonest words first. Names, which have a capital even in mid-sentence, keep it."""
    first: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for sentence in text:
        found = WORD.findall(sentence)
        first.update(found[:1])
        inside.update(found[1:])
    inside_in_any_case = _ignoring_case(inside)

    def is_name(word: str) -> bool:
        is_pronoun = word == "i" or word.startswith("i'")
        return not is_pronoun and inside[word] < NAME_LOWER_SHARE * inside_in_any_case[word]

    commonest = _ignoring_case(inside + first).most_common(ENGLISH_WORDS)
    return [word.capitalize() if is_name(word) else word for word, _ in commonest]
