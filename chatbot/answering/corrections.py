"""Apply the owner's word that an answer is wrong for a question, to that question and to its close rewordings."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum

from chatbot.answering.alignment import Read
from chatbot.answering.match import Match
from chatbot.answering.query import Query, QueryReader
from chatbot.answering.wording import Wording
from chatbot.text.normalize import exact_key
from chatbot.text.privacy import PLACEHOLDER

CLOSE = 0.62  # The similarity at which a question rewords a marked one.
# A question that is this much more like one of the answer's own phrasings than like the marked one is let through.
CLEARLY_CLOSER = 0.1
KEPT = 0.6  # The share of the marked question's telling words that a rewording keeps.
# One person's order number is as good as another's.
_REFERENCE = re.compile(rf"(?<!\S)\S{{0,20}}\d{{5}}\S*|{PLACEHOLDER.pattern}")


class Bearing(IntEnum):
    """What a marked question means for another."""

    NONE = 0
    DOUBTS = 1  # It is much like it, with other words that may be synonyms.
    RULES_OUT = 2


def _content(text: Wording, but: Sequence[Wording]) -> dict[str, float]:
    """The weight of each stem that carries meaning and that the other texts lack."""
    stems = (text.stems[at] for at in text.content())
    return {stem: text.weights[stem] for stem in stems if not any(stem in other.weights for other in but)}


class Corrections:
    """`wrong` has the marked questions as they were typed. They are read only once their answer is a candidate."""

    def __init__(self, wrong: Mapping[str, Sequence[int]], reader: QueryReader, wording: Read) -> None:
        self.reader, self.wording = reader, wording
        self.questions: dict[int, list[str]] = {}
        for question, answers in wrong.items():
            for answer in answers:
                self.questions.setdefault(answer, []).append(question)
        self.read: dict[int, list[Query]] = {}

    def _marked(self, answer: int) -> list[Query]:
        if answer not in self.read:
            self.read[answer] = self.reader.read(self.questions[answer])
        return self.read[answer]

    def _bearing(self, query: Query, match: Match, marked: Query) -> Bearing:
        if _REFERENCE.sub("#", marked.text) == _REFERENCE.sub("#", query.text):
            return Bearing.RULES_OUT
        similarity = query.features.likeness(marked.features, query.spelling_share).blended
        if similarity < max(CLOSE, match.similarity - CLEARLY_CLOSER):
            return Bearing.NONE
        # What sets the marked question apart from the answer's own is why the answer was wrong for it.
        own = self.wording(match.phrasing)
        apart = _content(Wording(_REFERENCE.sub("", marked.text)), but=[own])
        if sum(weight for stem, weight in apart.items() if stem in query.wording.weights) >= KEPT * sum(apart.values()):
            return Bearing.RULES_OUT
        has_other_words = _content(query.wording, but=[own, marked.wording, self.wording(match.answer.text)])
        return Bearing.DOUBTS if has_other_words else Bearing.NONE

    def bearing(self, query: Query, match: Match, typed_again: bool = False) -> Bearing:
        if match.answer.id not in self.questions:
            return Bearing.NONE
        marks = self._marked(match.answer.id)
        if typed_again:  # A stored question is ruled out only if that very one was marked.
            return Bearing.RULES_OUT if any(marked.key == query.key for marked in marks) else Bearing.NONE
        return max(self._bearing(query, match, marked) for marked in marks)

    def ruled_out(self, query: Query, typed: Sequence[Match], ranked: Sequence[Match]) -> list[Match]:
        """The matches not to give, those with the same text as a marked answer among them."""
        if not self.questions:
            return []
        exact, matches = {match.answer.id for match in typed}, [*typed, *ranked]
        wrong = {m.answer.text for m in matches if self.bearing(query, m, m.answer.id in exact) is Bearing.RULES_OUT}
        return [match for match in matches if match.answer.text in wrong]

    def is_runner_up(self, best: Match, ruled_out: Sequence[Match]) -> bool:
        """Whether it leads only because others were ruled out, and was not taught the question that ruled them out."""
        if all(best.score > match.score for match in ruled_out):
            return False
        marked = {exact_key(question) for match in ruled_out for question in self.questions.get(match.answer.id, ())}
        return exact_key(best.phrasing) not in marked
