"""Step 1: read the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from chatbot.answering import typos
from chatbot.answering.wording import Wording
from chatbot.index.index import Index
from chatbot.index.matcher import Features
from chatbot.index.segment import LONGEST_QUESTION
from chatbot.text.cleaning import Cleaner
from chatbot.text.normalize import exact_key, printable


@dataclass
class Query:
    raw: str  # As it was typed, less control characters.
    text: str  # Cleaned and mended. It is empty if there are no words, or too many.
    features: Features
    foreignness: float
    spelling_share: float

    @cached_property
    def key(self) -> str:
        return exact_key(self.raw)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.text)

    @property
    def is_too_long(self) -> bool:
        return len(self.raw) > LONGEST_QUESTION


class QueryReader:
    def __init__(self, index: Index, clean: Cleaner) -> None:
        self.index, self.clean = index, clean

    def _understood(self, raw: str) -> str:
        return typos.mend(self.clean(raw), self.index, self.clean.usual) if len(raw) <= LONGEST_QUESTION else ""

    def read(self, questions: Sequence[str]) -> list[Query]:
        matcher, typed = self.index.matcher, list(map(printable, questions))
        texts = list(map(self._understood, typed))
        features, queries = matcher.features(texts), []
        for at, (raw, text) in enumerate(zip(typed, texts, strict=True)):
            foreignness = matcher.foreignness_of(text, features[at])
            queries.append(Query(raw, text, features[at], foreignness, matcher.spelling_share(foreignness)))
        return queries
