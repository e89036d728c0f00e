"""Compare texts by meaning and by spelling. This is the one place where the two are blended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from chatbot.encoders import Encoder
from chatbot.encoders.geometry import unit
from chatbot.index import language, sketches

FOREIGN_SPELLING_SHARE = 0.8
LANGUAGE_SAMPLE = 300


class Likeness(NamedTuple):
    blended: np.ndarray
    meaning: np.ndarray
    spelling: np.ndarray


@dataclass(slots=True)
class Features:
    """Unit vectors of one text, or a row for each of several."""

    meaning: np.ndarray
    spelling: np.ndarray

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: int | slice | np.ndarray | list[int]) -> "Features":
        return Features(self.meaning[rows], self.spelling[rows])

    @staticmethod
    def joined(parts: Sequence["Features"]) -> "Features":
        return Features(np.vstack([part.meaning for part in parts]), np.vstack([part.spelling for part in parts]))

    def folded(self, columns: int) -> "Features":
        """With a coarser spelling, which is quicker to compare."""
        return Features(self.meaning, unit(self.spelling.reshape(len(self), -1, columns).sum(axis=1)))

    def likeness(self, others: "Features", spelling_share: float) -> Likeness:
        """Of each of these texts to each of the others."""
        meaning, spelling = self.meaning @ others.meaning.T, self.spelling @ others.spelling.T
        return Likeness((1 - spelling_share) * meaning + spelling_share * spelling, meaning, spelling)


@dataclass
class Matcher:
    """Takes cleaned texts. It is fitted to a collection: which spellings are rare there, and its language."""

    encoder: Encoder
    gram_weights: np.ndarray
    foreignness: float

    @classmethod
    def fitted(cls, encoder: Encoder, texts: Sequence[str]) -> Self:
        sample = texts[:: 1 + len(texts) // LANGUAGE_SAMPLE]
        return cls(encoder, sketches.gram_weights(texts), language.foreignness(encoder.vocabulary, sample))

    @property
    def is_foreign(self) -> bool:
        return self.foreignness >= language.MOSTLY_FOREIGN

    def features(self, texts: Sequence[str]) -> Features:
        return Features(self.encoder.encode(texts), sketches.sketches(texts, self.gram_weights))

    def foreignness_of(self, text: str, features: Features) -> float:
        """One text may be stranger to the encoder than the collection is."""
        if text.isascii() and features.meaning.any():
            return self.foreignness
        return max(self.foreignness, language.foreignness(self.encoder.vocabulary, [text]))

    def spelling_share(self, foreignness: float | None = None) -> float:
        """The less the encoder knows of the language, the more is left to spelling."""
        foreignness = self.foreignness if foreignness is None else foreignness
        usual = self.encoder.lexical_weight
        return usual + foreignness * (FOREIGN_SPELLING_SHARE - usual)
