"""Choose the sentences that the shipped encoders are distilled on: everyday questions first.

A teacher on a CPU labels a few hundred sentences a second, so the choice matters. The result is ordered so that any
prefix is a fair mix of the sources.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
CODE = re.compile(r"[$\\_{}<>=|^`]")
PERSONAL = re.compile(r"\b(i|my|me|we|our|you|your)\b")
MAX_WORDS = 32


def count_words(sentences: Iterable[str]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in WORD.findall(sentence.lower()))


def weighted_order(sentences: Sequence[str], weights: Sequence[float], random: np.random.Generator) -> list[str]:
    """Shuffle so that heavier sentences tend to come first (sampling without replacement)."""
    keys = random.exponential(size=len(sentences)) / np.asarray(weights)
    return [sentences[i] for i in np.argsort(keys)]


def plain(sentences: Iterable[str]) -> list[str]:
    """Drop code, formulas, long sentences and repeats."""
    kept = {" ".join(WORD.findall(s.lower())): s for s in sentences if s.count(" ") < MAX_WORDS and not CODE.search(s)}
    return [sentence for key, sentence in kept.items() if key]


def everyday_first(titles: Iterable[str], everyday: Counter[str], random: np.random.Generator) -> list[str]:
    """Favour personal questions in ordinary words over jargon."""

    def weight(title: str) -> float:
        jargon = sum(everyday[word] < 3 for word in WORD.findall(title))
        return 0.5**jargon * (3 if PERSONAL.search(title) else 1) * (1.5 if title.endswith("?") else 1)

    kept = plain(titles)
    return weighted_order(kept, [weight(title.lower()) for title in kept], random)


def varied_first(turns: Iterable[str], random: np.random.Generator) -> list[str]:
    """Scripted dialogues repeat themselves: favour turns that hold a word which few others do."""
    kept = plain(turns)
    counts = count_words(kept)
    return weighted_order(kept, [min(counts[w] for w in WORD.findall(turn.lower())) ** -0.5 for turn in kept], random)


def fragments(sentences: Iterable[str], random: np.random.Generator) -> list[str]:
    """Two to five running words of each sentence, as people type into a chat."""
    split = (sentence.split() for sentence in sentences)
    return plain(
        " ".join(words[(start := random.integers(len(words) - 2)) : start + random.integers(2, 6)])
        for words in split
        if len(words) > 4
    )


def interleave(sources: Sequence[tuple[Sequence[str], float]]) -> list[str]:
    """Merge (sentences, share) pairs so that each source keeps its share until it runs out."""
    places = np.concatenate([np.arange(1, len(sentences) + 1) / share for sentences, share in sources])
    merged = [sentence for sentences, _ in sources for sentence in sentences]
    return [merged[i] for i in np.argsort(places, kind="stable")]


def choose(titles: Sequence[str], questions: Sequence[str], turns: Sequence[str], prose: Sequence[str]) -> list[str]:
    """Order all usable sentences, the most useful first."""
    random = np.random.default_rng(0)
    ranked = everyday_first(titles, count_words(turns), random)
    words = [word for word, _ in count_words([*titles, *prose]).most_common(40_000)]
    short_prose = plain(sentence for sentence in prose if sentence.count(" ") < 14)
    return interleave(
        [
            (ranked, 0.58),
            (varied_first(turns, random), 0.15),
            (fragments(ranked[300_000:700_000] or ranked, random), 0.10),
            (words, 0.07),
            (varied_first(questions, random), 0.04),
            (varied_first(short_prose, random), 0.06),
        ]
    )
