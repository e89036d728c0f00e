"""An added or learned phrasing follows the question that it is most like, which may move to another answer."""

from collections import Counter
from collections.abc import Sequence

from chatbot.text.normalize import exact_key

GRAM = 3
MOST_HOLDERS = 20  # Letters that more questions have than this say little, and would make the search slow.


def _grams(text: str) -> set[str]:
    key = f" {exact_key(text)} "
    return {key[at : at + GRAM] for at in range(len(key) - GRAM + 1)}


def nearest_questions(phrasings: Sequence[str], questions: Sequence[str]) -> list[str]:
    """For each phrasing, the question whose spelling it shares most of."""
    holders: dict[str, list[int]] = {}
    sizes = []
    for at, question in enumerate(questions):
        sizes.append(len(grams := _grams(question)))
        for gram in grams:
            holders.setdefault(gram, []).append(at)
    telling = {gram: places for gram, places in holders.items() if len(places) <= MOST_HOLDERS}

    def nearest(phrasing: str) -> str:
        grams = _grams(phrasing)
        shared = Counter(at for gram in grams for at in telling.get(gram, ()))
        return questions[max(sorted(shared), key=lambda at: shared[at] / (sizes[at] + len(grams)), default=0)]

    return list(map(nearest, phrasings))
