"""What the first four steps found for one question, before caution is applied."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from chatbot.answering.confidence import Evidence
from chatbot.answering.match import MOST_MATCHES, Match
from chatbot.answering.verify import literals

MARKED = "marked"  # The owner has called this answer wrong for a like question.
VETOES = (*literals.CHECKS, MARKED)


@dataclass(slots=True)
class Verdict:
    matches: list[Match] = field(default_factory=list)  # Best first.
    doubts: dict[int, str] = field(default_factory=dict)  # The check that an answer failed, by its id.
    evidence: Evidence | None = None  # There is none for a stored question typed again, which is certain.
    exact: bool = False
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
        """Any other doubt only lowers the confidence."""
        return self.runner_up or self.doubts.get(self.matches[0].answer.id) in VETOES
