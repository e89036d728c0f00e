"""Apply the owner's word that an answer is wrong for a question, to that question and to its close rewordings."""

import re
from collections.abc import Mapping, Sequence

from chatbot.answering.match import Match
from chatbot.answering.query import Query, QueryReader
from chatbot.text.normalize import exact_key
from chatbot.text.privacy import PLACEHOLDER

CLOSE = 0.62  # The similarity at which a question rewords a marked one.
# A question that is this much more like one of the answer's own phrasings than like the marked one is let through.
CLEARLY_CLOSER = 0.1
# One person's order number is as good as another's.
_REFERENCE = re.compile(rf"(?<!\S)\S{{0,20}}\d{{5}}\S*|{PLACEHOLDER.pattern}")


class Corrections:
    """`wrong` has the marked questions as they were typed. They are read only once their answer is a candidate."""

    def __init__(self, wrong: Mapping[str, Sequence[int]], reader: QueryReader) -> None:
        self.reader = reader
        self.questions: dict[int, list[str]] = {}
        for question, answers in wrong.items():
            for answer in answers:
                self.questions.setdefault(answer, []).append(question)
        self.read: dict[int, list[Query]] = {}

    def _marked(self, answer: int) -> list[Query]:
        if answer not in self.read:
            self.read[answer] = self.reader.read(self.questions[answer])
        return self.read[answer]

    def _applies(self, query: Query, match: Match, typed_again: bool) -> bool:
        marks = self._marked(match.answer.id)
        if typed_again:  # A stored question is ruled out only if that very one was marked.
            return any(marked.key == query.key for marked in marks)
        needed, shape = max(CLOSE, match.similarity - CLEARLY_CLOSER), _REFERENCE.sub("#", query.text)
        return any(
            query.features.likeness(marked.features, query.spelling_share).blended >= needed
            or _REFERENCE.sub("#", marked.text) == shape
            for marked in marks
        )

    def ruled_out(self, query: Query, typed: Sequence[Match], ranked: Sequence[Match]) -> list[Match]:
        """The matches not to give, those with the same text as a marked answer among them."""
        exact = {match.answer.id for match in typed}
        marked = (match for match in (*typed, *ranked) if match.answer.id in self.questions)
        wrong = {match.answer.text for match in marked if self._applies(query, match, match.answer.id in exact)}
        return [match for match in (*typed, *ranked) if match.answer.text in wrong]

    def is_runner_up(self, best: Match, ruled_out: Sequence[Match]) -> bool:
        """Whether it leads only because others were ruled out, and was not taught the question that ruled them out."""
        if all(best.score > match.score for match in ruled_out):
            return False
        marked = {exact_key(question) for match in ruled_out for question in self.questions.get(match.answer.id, ())}
        return exact_key(best.phrasing) not in marked
