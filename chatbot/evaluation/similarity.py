"""The usual tests of word and sentence vectors: analogies, and agreement with people's similarity scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chatbot.encoders import encoder_of
from chatbot.encoders.geometry import unit
from chatbot.encoders.word_vectors import WordVectors
from chatbot.errors import ChatbotError
from chatbot.text.corpus import READ_ERRORS, open_text

ANALOGY_WORDS = 30_000
ANALOGIES_AT_ONCE = 512
UNKNOWN = -1
LINES_TO_TELL_TASK = 50
LONGEST_UNSPACED_WORD = 12  # Characters. In a script with no spaces, a longer text is a sentence.


@dataclass
class Result:
    """`value` is an accuracy or Spearman's correlation, over the `used` rows whose words the model knows."""

    task: str
    value: float
    used: int
    total: int


class ScoredPair(NamedTuple):
    one: str
    other: str
    score: float


def _analogy_questions(words: Sequence[str], lines: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The four words' rows for each question, and whether it is in a section named gram*, the syntactic half."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word, row)
    questions, is_syntactic = [], []
    section = ""
    for line in lines:
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(found := line.lower().split()) == 4:
            questions.append([rows.get(word, UNKNOWN) for word in found])
            is_syntactic.append(section.startswith("gram"))
    return np.array(questions).reshape(-1, 4), np.array(is_syntactic, bool)


def analogies(words: Sequence[str], units: np.ndarray, lines: Sequence[str]) -> list[Result]:
    """a is to b as c is to d, by 3CosAdd among the commonest words."""
    units = units[:ANALOGY_WORDS]
    questions, is_syntactic = _analogy_questions(words[:ANALOGY_WORDS], lines)
    is_known = (questions != UNKNOWN).all(axis=1)
    is_right = np.zeros(len(questions), bool)
    for part in np.array_split(np.flatnonzero(is_known), 1 + is_known.sum() // ANALOGIES_AT_ONCE):
        a, b, c, d = questions[part].T
        cosines = (units[b] - units[a] + units[c]) @ units.T
        for given in (a, b, c):
            cosines[np.arange(len(part)), given] = -np.inf
        is_right[part] = cosines.argmax(axis=1) == d

    def result(task: str, chosen: np.ndarray) -> Result:
        used = int(is_known[chosen].sum())
        return Result(task, float(is_right[chosen].sum() / max(1, used)), used, int(chosen.sum()))

    results = [result("analogy", np.ones(len(questions), bool))]
    if is_syntactic.any() and not is_syntactic.all():
        results += [result("analogy, semantic", ~is_syntactic), result("analogy, syntactic", is_syntactic)]
    return results


def spearman(one: Sequence[float] | np.ndarray, other: Sequence[float] | np.ndarray) -> float:
    def ranked(values: Sequence[float] | np.ndarray) -> np.ndarray:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(ties) - (ties - 1) / 2)[places]
        return unit(ranks - ranks.mean())

    return float(ranked(one) @ ranked(other)) if len(one) > 1 else 0.0


def _cells(line: str) -> list[str]:
    if "\t" in line:
        return line.split("\t")
    if line.count(",") == 2:
        return line.split(",")
    return line.split()


def _scored_pairs(path: Path, lines: Sequence[str]) -> list[ScoredPair]:
    """Whatever comes before the first pair is a header."""
    pairs = []
    for number, line in enumerate(lines, 1):
        try:
            one, other, score, *_ = _cells(line)
            pairs.append(ScoredPair(one.strip(), other.strip(), float(score)))
        except ValueError:
            if pairs and line.strip() and not line.startswith("#"):
                raise ChatbotError(
                    f"{path}: line {number}: expected two texts and a score, with tabs between"
                ) from None
    return pairs


def _holds_analogies(lines: Sequence[str]) -> bool:
    def is_analogy(line: str) -> bool:
        words = line.split()
        # A pair has its score in the third place.
        return len(words) == 4 and not words[2][-1].isdigit()

    filled = [line for line in lines if line.strip() and not line.startswith(":")]
    return bool(filled) and all(map(is_analogy, filled[:LINES_TO_TELL_TASK]))


def _is_sentence(text: str) -> bool:
    return " " in text or (len(text) > LONGEST_UNSPACED_WORD and not text.isascii())


def _sentence_similarity(vectors: WordVectors, pairs: Sequence[ScoredPair]) -> Result:
    encoder = encoder_of(vectors.model)
    ones = encoder.encode([pair.one for pair in pairs])
    others = encoder.encode([pair.other for pair in pairs])
    agreement = spearman((ones * others).sum(axis=1), [pair.score for pair in pairs])
    return Result("sentence similarity", agreement, len(pairs), len(pairs))


def _word_similarity(vectors: WordVectors, pairs: Sequence[ScoredPair]) -> Result:
    cosines, scores = [], []
    for pair in pairs:
        one, other = vectors.find(pair.one), vectors.find(pair.other)
        if one is not None and other is not None:
            cosines.append(float(one @ other))
            scores.append(pair.score)
    return Result("word similarity", spearman(cosines, scores), len(scores), len(pairs))


def evaluate_file(vectors: WordVectors, path: Path) -> list[Result]:
    """The task follows from the file: four words a line, two words and a score, or two sentences and a score."""
    try:
        with open_text(path) as file:
            lines = file.read().split("\n")
    except (*READ_ERRORS, UnicodeDecodeError) as error:
        raise ChatbotError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from None
    if _holds_analogies(lines):
        return analogies(vectors.words, vectors.units, lines)
    if not (pairs := _scored_pairs(path, lines)):
        raise ChatbotError(
            f"{path}: expected four words a line (analogies), or two texts and a score with tabs between"
        )
    if sum(_is_sentence(pair.one) for pair in pairs) > len(pairs) / 2:
        return [_sentence_similarity(vectors, pairs)]
    return [_word_similarity(vectors, pairs)]
