"""Whether the words around a difference make it the point of the question."""

from collections.abc import Container

from chatbot.answering.alignment import Comparison
from chatbot.answering.wording import Wording
from chatbot.text.normalize import is_unspaced

STORY_WORDS = 9  # That carry meaning. From here on, a question tells a story, whose details a retelling changes.
SAME_SENTENCE = 0.75
UNSPACED_WORD = 2  # Characters.


def _share_found(text: Wording, other: Wording, apart_from: Container[str]) -> float:
    weights = {
        stem: text.weights[stem] for word, stem in zip(text.words, text.stems, strict=True) if word not in apart_from
    }
    found = sum(weight for stem, weight in weights.items() if stem in other.weights)
    return found / sum(weights.values()) if weights else 1.0


def overlap(comparison: Comparison, apart_from: Container[str]) -> float:
    """The share of the stored question that the asked one repeats, leaving some words aside."""
    return _share_found(comparison.closest, comparison.asked, apart_from)


def is_same_sentence(comparison: Comparison, apart_from: Container[str]) -> bool:
    repeated = _share_found(comparison.asked, comparison.closest, apart_from)
    return min(repeated, overlap(comparison, apart_from)) >= SAME_SENTENCE


def is_a_detail(comparison: Comparison, differing: Container[str]) -> bool:
    """Whether the stored question is a story, which the asked one tells in other words."""
    own = comparison.closest
    length = sum(1 / UNSPACED_WORD if is_unspaced(own.words[at]) else 1 for at in own.content())
    return length >= STORY_WORDS and overlap(comparison, differing) < SAME_SENTENCE


def _neighbour(text: Wording, at: int, step: int) -> str:
    at += step
    if 0 <= at < len(text.words) and text.words[at] in ("the", "a", "an", "my", "your"):
        at += step
    return text.stems[at] if 0 <= at < len(text.words) else ""


def shared_neighbours(comparison: Comparison, ours: str, theirs: str) -> int:
    """On how many sides an asked and a stored word have the same neighbour, or none."""
    asked, own = comparison.asked, comparison.closest
    our_place, their_place = asked.words.index(ours), own.words.index(theirs)
    return sum(_neighbour(asked, our_place, step) == _neighbour(own, their_place, step) for step in (-1, 1))
