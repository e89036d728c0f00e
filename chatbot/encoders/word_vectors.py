"""Use a model's word vectors directly: neighbours, analogies and export."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chatbot.encoders.folder import Model
from chatbot.encoders.geometry import unit
from chatbot.errors import ChatbotError
from chatbot.files import replacing

WORD_START = "▁"
LAST_SPACED_CHARACTER = "\u3000"  # Chinese and Japanese come after it, and any of their pieces can be a word.


def _can_be_word(piece: str) -> bool:
    begins_word = piece.startswith(WORD_START) and piece != WORD_START
    return begins_word or piece[0] > LAST_SPACED_CHARACTER


class WordVectors:
    """The most frequent first. A model of pieces lists those that begin a word, and spells any other word from them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.table = model.floats("table")
        self.order = np.argsort(-model.arrays["counts"], kind="stable")
        vocabulary = model.tokenizer.vocabulary
        rows = self.order.tolist()
        if model.tokenizer.has_pieces:
            rows = [row for row in rows if _can_be_word(vocabulary[row])]
        self.words = [vocabulary[row].removeprefix(WORD_START) for row in rows]
        self.units = unit(self.table[rows])

    def find(self, word: str) -> np.ndarray | None:
        tokenizer = self.model.tokenizer
        (ids,) = tokenizer.encode([word])
        return unit(self.table[ids].sum(axis=0)) if tokenizer.is_known(ids) else None

    def vector(self, word: str) -> np.ndarray:
        if (vector := self.find(word)) is None:
            raise ChatbotError(f"the model does not know {word!r}")
        return vector

    def similar(self, plus: Sequence[str], minus: Sequence[str] = (), count: int = 10) -> list[tuple[str, float]]:
        """The words closest to the sum of some less the sum of others, those words aside."""
        terms = [self.vector(word) for word in plus] + [-self.vector(word) for word in minus]
        cosines = self.units @ unit(np.sum(terms, axis=0))
        given = set()
        for word in (*plus, *minus):
            as_phrase = "_".join(word.lower().split())
            given |= {word.lower(), as_phrase, *self.model.tokenizer.split(word)}
        # A word can be listed twice, as a piece with the mark and without it.
        best = np.argsort(-cosines)[: count + 2 * len(given)]
        return [(self.words[row], float(cosines[row])) for row in best if self.words[row] not in given][:count]

    def export(self, path: Path, force: bool) -> None:
        """Word2vec's text format, or its binary one for `.bin`. A model of pieces exports them all, as they are."""
        if path.suffix.lower() not in (".txt", ".vec", ".bin"):
            raise ChatbotError(f"{path}: export to .txt or .vec (word2vec text) or to .bin (word2vec binary)")
        if path.exists() and not force:
            raise ChatbotError(f"{path}: already exists; add --force to replace it")
        vocabulary = self.model.tokenizer.vocabulary
        is_binary = path.suffix.lower() == ".bin"
        layout = " ".join(["%.6g"] * self.model.dim)
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(f"{len(self.order)} {self.model.dim}\n".encode())
            for row in self.order.tolist():
                vector = self.table[row]
                values = vector.astype("<f4").tobytes() if is_binary else (layout % tuple(vector.tolist())).encode()
                file.write(vocabulary[row].encode() + b" " + values + b"\n")
