"""Apply the owner's word that an answer is wrong for a question, to that question and to its close rewordings."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chatbot.knowledge.entry import Answer
from chatbot.retrieval.ranking import Match
from chatbot.text.normalize import exact_key
from chatbot.text.privacy import PLACEHOLDER

CLOSE = 0.62  # The similarity at which a question rewords a marked one.
# A question that is this much more like one of the answer's own phrasings than like the marked one is let through.
CLEARLY_CLOSER = 0.1
# One person's order number is as good as another's.
_REFERENCE = re.compile(rf"(?<!\S)\S{{0,20}}\d{{5}}\S*|{PLACEHOLDER.pattern}")


class Asked(NamedTuple):
    key: str
    text: str
    vector: np.ndarray
    sketch: np.ndarray


class Corrections:
    """`wrong` has the marked questions as they were typed. They are `read` only once their answer is a candidate."""

    def __init__(self, wrong: Mapping[str, Sequence[int]], read: Callable[[Sequence[str]], list[Asked]]) -> None:
        self.read = read
        self.questions: dict[int, list[str]] = {}
        for question, answers in wrong.items():
            for answer in answers:
                self.questions.setdefault(answer, []).append(question)
        self.marked: dict[int, list[Asked]] = {}

    def _marked(self, answer: int) -> list[Asked]:
        if answer not in self.marked:
            self.marked[answer] = self.read(self.questions[answer])
        return self.marked[answer]

    def _rewords(self, asked: Asked, match: Match, lexical_weight: float) -> bool:
        for marked in self._marked(match.answer):
            similarity = (1 - lexical_weight) * (asked.vector @ marked.vector)
            similarity += lexical_weight * (asked.sketch @ marked.sketch)
            if similarity >= max(CLOSE, match.similarity - CLEARLY_CLOSER):
                return True
            if _REFERENCE.sub("#", asked.text) == _REFERENCE.sub("#", marked.text):
                return True
        return False

    def ruled_out(
        self,
        asked: Asked,
        typed: Sequence[Match],
        ranked: Sequence[Match],
        answers: Mapping[int, Answer],
        lexical_weight: float,
    ) -> set[str]:
        """The texts not to give. A stored question `typed` again is ruled out only if that very one was marked."""
        exact, wrong = {match.answer for match in typed}, set()
        for match in (*typed, *ranked):
            if match.answer not in self.questions:
                continue
            is_marked = asked.key in map(exact_key, self.questions[match.answer])
            if is_marked or (match.answer not in exact and self._rewords(asked, match, lexical_weight)):
                wrong.add(answers[match.answer].text)
        return wrong

    def stands_by_itself(self, best: Match, overruled: Sequence[Match], answers: Mapping[int, Answer]) -> bool:
        """Whether it beat the answers that were ruled out, or has been taught a question that they were marked for."""
        if all(best.score > match.score for match in overruled):
            return True
        marked = {exact_key(question) for match in overruled for question in self.questions.get(match.answer, ())}
        return exact_key(answers[best.answer].phrasing(best.position)) in marked
