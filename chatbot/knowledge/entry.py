"""An answer with its questions: as a file gives it, and as a bot holds it."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

_VERDICTS = {"yes", "no", "ja", "nein", "oui", "non", "sí", "да", "нет", "是", "否", "可以", "不可以", "n/a"}


def is_bare_verdict(answer: str) -> bool:
    """Questions that share such an answer are not phrasings of each other."""
    return len(answer) < 6 and answer.lower().rstrip(".!。") in _VERDICTS


def sealed(text: str) -> str:
    """Stands for a purged text, so that a load can still tell whether its row has changed."""
    return "sha256:" + sha256(text.encode()).hexdigest()


class FollowUp(NamedTuple):
    """A next question to offer. `target` is another answer's key, or one of its questions."""

    label: str
    target: str

    @staticmethod
    def parse(line: str) -> "FollowUp":
        """From "question", or from "label -> question or key"."""
        label, _, target = " ".join(line.split()).partition(" -> ")
        return FollowUp(label, target or label)


class Details(NamedTuple):
    topic: str = ""
    link: str = ""
    key: str = ""  # The answer's name in its file, for follow-ups to point at.
    context_only: bool = False
    follow_ups: tuple[FollowUp, ...] = ()

    def to_json(self) -> str | None:
        if self == PLAIN:
            return None
        return json.dumps({name: value for name, value in self._asdict().items() if value}, ensure_ascii=False)

    @staticmethod
    def from_json(text: str | None) -> "Details":
        if text is None:
            return PLAIN
        fields = json.loads(text)
        return Details(**{**fields, "follow_ups": tuple(FollowUp(*pair) for pair in fields.get("follow_ups", ()))})


PLAIN = Details()


@dataclass(slots=True)
class Entry:
    """Each question is one line, with single spaces."""

    answer: str
    questions: list[str]
    details: Details = PLAIN
    place: str = field(default="", compare=False)


@dataclass
class Document:
    """What one file says, and what in it had to be skipped and why."""

    path: str
    entries: list[Entry]
    skipped: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Answer:
    """A stored answer. `filed` is what its file says, kept only while an edit in the bot differs from that."""

    id: int
    text: str
    questions: list[str]
    learned: list[str] = field(default_factory=list)
    details: Details = PLAIN
    source: int | None = None
    place: str = ""
    filed: Entry | None = None
    removed: bool = False

    @property
    def phrasings(self) -> list[str]:
        return self.questions + self.learned

    @property
    def entry(self) -> Entry:
        return Entry(self.text, list(self.questions), self.details, self.place)

    def to_row(self) -> tuple[Any, ...]:
        filed = self.filed and [self.filed.answer, self.filed.questions, self.filed.details.to_json()]
        return (
            self.id,
            self.text,
            "\n".join(self.questions),
            "\n".join(self.learned),
            self.details.to_json(),
            self.source,
            self.place,
            filed and json.dumps(filed, ensure_ascii=False),
            self.removed,
        )

    @staticmethod
    def from_row(row: tuple[Any, ...]) -> "Answer":
        number, text, questions, learned, details, source, place, filed, removed = row
        if filed:
            filed_text, filed_questions, filed_details = json.loads(filed)
            filed = Entry(filed_text, filed_questions, Details.from_json(filed_details))
        asked, taught = questions.split("\n") if questions else [], learned.split("\n") if learned else []
        return Answer(number, text, asked, taught, Details.from_json(details), source, place, filed, bool(removed))
