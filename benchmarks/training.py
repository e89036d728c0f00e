"""What the training benchmarks share: one text for both sides, and the scores of word vectors."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from chatbot.encoders.geometry import unit
from chatbot.evaluation.similarity import analogies
from chatbot.text.corpus import sentences
from chatbot.text.tokenizers import Words


def write_text(path: Path, sources: Iterable[Path], words: int) -> int:
    """Already lower-case and split, so that gensim sees the same words as we do. Return their number."""
    written = 0
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences(sources):
            file.write(" ".join(found := Words.split(sentence)) + "\n")
            if (written := written + len(found)) >= words:
                break
    return written


def wikipedia(data: Path) -> list[Path]:
    return sorted(data.glob("text/wiki-en-*"))


def analogy(data: Path, words: list[str], vectors: np.ndarray) -> float:
    return 100 * analogies(words, unit(vectors), (data / "eval/questions-words.txt").read_text().split("\n"))[0].value
