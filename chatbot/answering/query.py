"""Step 1: read the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from chatbot.answering import typos
from chatbot.answering.wording import Wording
from chatbot.encoders.vocabulary import Vocabulary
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
    vocabulary: Vocabulary
    doubtful_mends: Mapping[str, str] = field(default_factory=dict)  # What was typed, by the word put in its place.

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

    def _understood(self, raw: str) -> typos.Mended:
        if len(raw) > LONGEST_QUESTION:
            return typos.Mended("", {})
        return typos.mend(self.clean(raw), raw, self.index, self.clean.usual)

    def read(self, questions: Sequence[str]) -> list[Query]:
        matcher, typed = self.index.matcher, list(map(printable, questions))
        understood = list(map(self._understood, typed))
        features, queries = matcher.features([mended.text for mended in understood]), []
        for at, (raw, (text, doubtful)) in enumerate(zip(typed, understood, strict=True)):
            foreignness = matcher.foreignness_of(text, features[at])
            share = matcher.spelling_share(foreignness)
            queries.append(Query(raw, text, features[at], foreignness, share, matcher.encoder.vocabulary, doubtful))
        return queries
