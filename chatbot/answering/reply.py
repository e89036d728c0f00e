"""What the bot says to one question."""

from dataclasses import dataclass, field
from typing import Any, Literal

from chatbot.knowledge.entry import FollowUp
from chatbot.text.markup import readable
from chatbot.text.normalize import printable

Kind = Literal["answer", "suggest", "decline"]
SUGGESTIONS = 3
SUGGESTED_SHARE = 0.4  # Of the best score, which another suggestion must reach.


@dataclass(slots=True)
class Candidate:
    """A stored answer, under the owner's question that matched best. `guard` says why it was doubted.

    `passage` is the sentence of the answer's plain text that matched, if that counted for more than its question.
    """

    question: str
    answer: str
    score: float
    id: int
    guard: str | None = None
    passage: str | None = None


@dataclass(slots=True)
class Source:
    """Where an answer came from: the file and the place in it, and the link that the file gave."""

    file: str | None = None
    place: str | None = None
    link: str | None = None


@dataclass(slots=True)
class Reply:
    """`answer`, `question`, `id`, `source`, `topic` and `follow_ups` are filled only when `kind` is `answer`.

    `candidates` holds the best few distinct answers whatever the kind, and `confidence` is the chance that the first
    one is right. `note` gives the reason for a reply that is not an answer, where there is a particular one.
    `exact` says that a stored question was typed again.
    """

    kind: Kind
    answer: str | None = None
    question: str | None = None
    confidence: float = 0.0
    candidates: list[Candidate] = field(default_factory=list)
    id: int | None = None
    source: Source | None = None
    topic: str | None = None
    follow_ups: tuple[FollowUp, ...] = ()
    note: str | None = None
    exact: bool = False

    @property
    def display(self) -> str | None:
        """The answer as plain text: HTML made readable, control characters dropped."""
        return self.answer and printable(readable(self.answer))

    @property
    def passage(self) -> str | None:
        return self.candidates[0].passage if self.kind == "answer" and self.candidates else None

    @property
    def suggestions(self) -> list[Candidate]:
        """The candidates worth offering, when the kind is `suggest`."""
        if self.kind != "suggest":
            return []
        best, *others = self.candidates[:SUGGESTIONS]
        return [best, *(other for other in others if other.score > SUGGESTED_SHARE * best.score)]

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        source = self.source and {"file": self.source.file, "place": self.source.place, "link": self.source.link}
        return {
            "kind": self.kind,
            "answer": self.answer,
            "question": self.question,
            "confidence": self.confidence,
            "candidates": [
                {
                    "question": c.question,
                    "answer": c.answer,
                    "score": c.score,
                    "id": c.id,
                    "guard": c.guard,
                    "passage": c.passage,
                }
                for c in self.candidates
            ],
            "id": self.id,
            "display": self.display,
            "passage": self.passage,
            "source": source,
            "topic": self.topic,
            "follow_ups": [follow_up._asdict() for follow_up in self.follow_ups],
            "note": self.note,
        }
