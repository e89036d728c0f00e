"""The usual tests of word and sentence vectors: analogies, and agreement with people's similarity scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chatbot.encoders import encoder_of
from chatbot.encoders.base import unit
from chatbot.errors import ChatbotError
from chatbot.evaluation.vectors import WordVectors
from chatbot.text.corpus import READ_ERRORS, open_text

ANALOGY_WORDS = 30_000


@dataclass
class Result:
    """`value` is an accuracy or Spearman's correlation, over the `used` rows whose words the model knows."""

    task: str
    value: float
    used: int
    total: int


def analogies(words: Sequence[str], units: np.ndarray, lines: Sequence[str]) -> list[Result]:
    """a is to b as c is to d, by 3CosAdd among the commonest words. Sections named gram* are the syntactic half."""
    rows, units = {word: row for row, word in reversed(list(enumerate(words[:ANALOGY_WORDS])))}, units[:ANALOGY_WORDS]
    questions, syntactic, section = [], [], ""
    for line in lines:
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(found := line.lower().split()) == 4:
            questions.append([rows.get(word, -1) for word in found])
            syntactic.append(section.startswith("gram"))
    table, half = np.array(questions).reshape(-1, 4), np.array(syntactic, bool)
    known, right = (table >= 0).all(axis=1), np.zeros(len(table), bool)
    for part in np.array_split(np.flatnonzero(known), 1 + known.sum() // 512):
        a, b, c, d = table[part].T
        cosines = (units[b] - units[a] + units[c]) @ units.T
        np.put_along_axis(cosines, table[part, :3], -np.inf, axis=1)
        right[part] = cosines.argmax(axis=1) == d
    parts = {"analogy": half | ~half} | (
        {"analogy, semantic": ~half, "analogy, syntactic": half} if 0 < half.sum() < len(half) else {}
    )
    return [
        Result(name, float(right[p].sum() / max(1, (known & p).sum())), int((known & p).sum()), int(p.sum()))
        for name, p in parts.items()
    ]


def spearman(one: Sequence[float] | np.ndarray, other: Sequence[float] | np.ndarray) -> float:
    def ranked(values: Sequence[float] | np.ndarray) -> np.ndarray:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(ties) - (ties - 1) / 2)[places]
        return unit(ranks - ranks.mean())

    return float(ranked(one) @ ranked(other)) if len(one) > 1 else 0.0


def _scored_pairs(path: Path, lines: Sequence[str]) -> list[tuple[str, str, float]]:
    pairs = []
    for number, line in enumerate(lines, 1):
        cells = line.split("\t") if "\t" in line else line.split(",") if line.count(",") == 2 else line.split()
        try:
            pairs.append((cells[0].strip(), cells[1].strip(), float(cells[2])))
        except (ValueError, IndexError):
            if pairs and line.strip() and not line.startswith("#"):
                raise ChatbotError(
                    f"{path}: line {number}: expected two texts and a score, with tabs between"
                ) from None
    return pairs


def evaluate_file(vectors: WordVectors, path: Path) -> list[Result]:
    """The task follows from the file: four words a line, two words and a score, or two sentences and a score."""
    try:
        with open_text(path) as file:
            lines = file.read().split("\n")
    except (*READ_ERRORS, UnicodeDecodeError) as error:
        raise ChatbotError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from None
    filled = [line.split() for line in lines if line.strip() and not line.startswith(":")]
    if filled and all(len(found) == 4 and not found[2][-1].isdigit() for found in filled[:50]):
        return analogies(vectors.words, vectors.units, lines)
    if not (pairs := _scored_pairs(path, lines)):
        raise ChatbotError(
            f"{path}: expected four words a line (analogies), or two texts and a score with tabs between"
        )
    if 2 * sum(" " in one or (len(one) > 12 and not one.isascii()) for one, _, _ in pairs) > len(pairs):
        encoder = encoder_of(vectors.model)
        cosines = (encoder.encode([pair[0] for pair in pairs]) * encoder.encode([pair[1] for pair in pairs])).sum(
            axis=1
        )
        return [Result("sentence similarity", spearman(cosines, [pair[2] for pair in pairs]), len(pairs), len(pairs))]
    found = [
        (float(a @ b), given)
        for one, other, given in pairs
        if (a := vectors.find(one)) is not None and (b := vectors.find(other)) is not None
    ]
    return [Result("word similarity", spearman([f[0] for f in found], [f[1] for f in found]), len(found), len(pairs))]
