"""What the first four steps found for one question, before caution is applied."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from chatbot.answering.confidence import Evidence
from chatbot.answering.match import MOST_MATCHES, Match


@dataclass(slots=True)
class Verdict:
    matches: list[Match] = field(default_factory=list)  # Best first.
    doubts: dict[int, str] = field(default_factory=dict)  # The check that an answer failed, by its id.
    evidence: Evidence | None = None  # There is none for a stored question typed again, which is certain.
    exact: bool = False
    forbidden: bool = False  # By a check, or by the owner's mark on a like question.
    runner_up: bool = False  # The owner has ruled out the answer that ranked first.
    note: str | None = None

    @staticmethod
    def typed_again(matches: Iterable[Match]) -> "Verdict":
        """Each text once, in the order given."""
        firsts: dict[str, Match] = {}
        for match in matches:
            firsts.setdefault(match.answer.text, match)
        return Verdict(list(firsts.values())[:MOST_MATCHES], exact=True)

    @property
    def is_doubted(self) -> bool:
        return self.runner_up or self.matches[0].answer.id in self.doubts

    @property
    def is_vetoed(self) -> bool:
        return self.runner_up or self.forbidden
