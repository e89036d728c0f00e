"""The queue of things that the bot may learn."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from chatbot.knowledge.store import Store
from chatbot.text.privacy import PLACEHOLDER

MOST_QUESTIONS, MOST_EVIDENCE = 50, 3


@dataclass(slots=True)
class Proposal:
    """`phrasing`: a new question for `answer_id`. `answer`: new questions with a new answer. `unanswered`: questions
    with none. `wrong`: someone said that `answer_id` does not answer the question.

    `origin` is `log`; `unsure`, from a log but needing the owner; or `feedback`, from a visitor.
    """

    kind: Literal["phrasing", "answer", "unanswered", "wrong"]
    questions: list[str]
    answer: str = ""
    answer_id: int | None = None
    count: int = 1
    origin: str = "log"
    evidence: list[str] = field(default_factory=list)
    status: str = "pending"
    id: int | None = None

    @property
    def needs_text(self) -> bool:
        """It has no answer, or one with a gap where something was masked."""
        return self.kind == "unanswered" or (self.kind == "answer" and PLACEHOLDER.search(self.answer) is not None)

    def absorb(self, other: "Proposal") -> None:
        self.count += other.count
        if len(self.questions) < MOST_QUESTIONS:
            self.questions = list(dict.fromkeys(self.questions + other.questions))[:MOST_QUESTIONS]
        if len(self.evidence) < MOST_EVIDENCE:
            self.evidence = list(dict.fromkeys(self.evidence + other.evidence))[:MOST_EVIDENCE]


def read(store: Store, where: str = "1", *parameters: Any) -> list[Proposal]:
    """The most asked first."""
    rows = store.execute(f"SELECT * FROM proposals WHERE {where} ORDER BY count DESC, id", parameters)
    return [
        Proposal(kind, questions.split("\n"), answer, answer_id, count, origin, json.loads(evidence), status, number)
        for number, kind, questions, answer, answer_id, count, origin, evidence, status in rows
    ]


def write(store: Store, proposals: Iterable[Proposal]) -> None:
    store.executemany(
        "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET (questions, "
        "count, origin, evidence, status)"
        " = (excluded.questions, excluded.count, excluded.origin, excluded.evidence, excluded.status)",
        (
            (
                p.id,
                p.kind,
                "\n".join(p.questions),
                p.answer,
                p.answer_id,
                p.count,
                p.origin,
                json.dumps(p.evidence, ensure_ascii=False),
                p.status,
            )
            for p in proposals
        ),
    )
