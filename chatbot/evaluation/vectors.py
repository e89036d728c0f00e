"""Use a model's word vectors directly: neighbours, analogies and export."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chatbot.encoders.base import unit
from chatbot.encoders.folder import Model
from chatbot.errors import ChatbotError
from chatbot.files import replacing
from chatbot.text.tokenizers import Pieces

WORD_START = "▁"


class WordVectors:
    """The most frequent first. A model of pieces lists those that begin a word, and spells any other word from them."""

    def __init__(self, model: Model) -> None:
        self.model, self.table = model, model.floats("table")
        self.order = np.argsort(-model.arrays["counts"], kind="stable")
        vocabulary, pieces = model.tokenizer.vocabulary, isinstance(model.tokenizer, Pieces)
        rows = [
            row
            for row in self.order.tolist()
            if not pieces or (vocabulary[row][0] == WORD_START and vocabulary[row][1:]) or vocabulary[row][0] > "\u3000"
        ]
        self.words = [vocabulary[row].removeprefix(WORD_START) for row in rows]
        self.units = unit(self.table[rows])

    def find(self, word: str) -> np.ndarray | None:
        tokenizer = self.model.tokenizer
        ids = tokenizer.encode([word])[0]
        return unit(self.table[ids].sum(axis=0)) if tokenizer.is_known(ids) else None

    def vector(self, word: str) -> np.ndarray:
        if (vector := self.find(word)) is None:
            raise ChatbotError(f"the model does not know {word!r}")
        return vector

    def similar(self, plus: Sequence[str], minus: Sequence[str] = (), count: int = 10) -> list[tuple[str, float]]:
        """The words closest to the sum of some less the sum of others, those words aside."""
        cosines = self.units @ unit(np.sum([*map(self.vector, plus), *(-self.vector(word) for word in minus)], axis=0))
        given = {
            part
            for word in (*plus, *minus)
            for part in (word.lower(), "_".join(word.lower().split()), *self.model.tokenizer.split(word))
        }
        best = np.argsort(-cosines)[: count + 2 * len(given)]
        return [(self.words[row], float(cosines[row])) for row in best if self.words[row] not in given][:count]

    def export(self, path: Path, force: bool) -> None:
        """Word2vec's text format, or its binary one for `.bin`. A model of pieces exports them all, as they are."""
        if path.suffix.lower() not in (".txt", ".vec", ".bin"):
            raise ChatbotError(f"{path}: export to .txt or .vec (word2vec text) or to .bin (word2vec binary)")
        if path.exists() and not force:
            raise ChatbotError(f"{path}: already exists; add --force to replace it")
        vocabulary, layout = self.model.tokenizer.vocabulary, " ".join(["%.6g"] * self.model.dim)
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(f"{len(self.order)} {self.model.dim}\n".encode())
            for row in self.order.tolist():
                values = (
                    self.table[row].astype("<f4").tobytes()
                    if path.suffix.lower() == ".bin"
                    else (layout % tuple(self.table[row].tolist())).encode()
                )
                file.write(vocabulary[row].encode() + b" " + values + b"\n")
