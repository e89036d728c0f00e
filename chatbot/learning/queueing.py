"""Merge new proposals with each other and with what is stored, rejections included."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from chatbot.answering.pipeline import Pipeline
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.proposals import Proposal
from chatbot.learning.grouping import Grouper
from chatbot.text.normalize import exact_key

SAME_REPLY, SAME_QUESTION, SAME_TOPIC, RELATED = 0.88, 0.85, 0.7, 0.35
STOCK_REPLY = 10  # Questions given the same reply.
_NUMBER = re.compile(r"\d+")


def _merge(items: Sequence[Proposal], keys: Iterable[Hashable]) -> list[Proposal]:
    """Fold new proposals into the first with the same key. Stored ones come first, and stay apart."""
    firsts: dict[Hashable, Proposal] = {}
    kept = []
    for item, key in zip(items, keys, strict=True):
        if (first := firsts.setdefault(key, item)) is item or item.id:
            kept.append(item)
        else:
            first.absorb(item)
    return sorted(kept, key=lambda item: (not item.id, -item.count))


class Queue:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.grouper = pipeline, Grouper(pipeline.encoder, pipeline.clean)

    def _strays(self, items: Sequence[Proposal]) -> dict[str, int]:
        """A stock reply goes to all sorts of questions. Number those unlike the others that were given the same."""
        by_reply: dict[str, list[str]] = {}
        for item in items:
            by_reply.setdefault(exact_key(item.answer), []).append(item.question)
        strays: dict[str, int] = {}
        for questions in by_reply.values():
            if len(questions) >= STOCK_REPLY:
                groups = self.grouper.leaders(questions, RELATED)
                ((usual, _),) = Counter(groups).most_common(1)
                strays |= {question: group for question, group in zip(questions, groups, strict=True) if group != usual}
        return strays

    def _merge_by_reply(self, items: Sequence[Proposal]) -> list[Proposal]:
        strays = self._strays(items)
        items = _merge(items, [(exact_key(item.answer), strays.get(item.question)) for item in items])
        if all(item.id for item in items):
            return items
        leaders = self.grouper.leaders([item.answer for item in items], SAME_REPLY)
        # Texts that differ in a number say different things.
        apart = [(*_NUMBER.findall(item.answer), strays.get(item.question)) for item in items]
        return _merge(items, zip(leaders, apart, strict=True))

    def _merge_by_question(self, items: Sequence[Proposal], alike: float) -> list[Proposal]:
        items = _merge(items, [exact_key(item.question) for item in items])
        if all(item.id for item in items):
            return items
        leaders = self.grouper.leaders([item.question for item in items], alike)
        numbers = [tuple(_NUMBER.findall(f"{item.answer} {item.question}")) if item.answer else () for item in items]
        return _merge(items, zip(leaders, numbers, strict=True))

    def _still_unanswered(self, items: Sequence[Proposal]) -> list[Proposal]:
        items = _merge(items, [exact_key(item.question) for item in items])
        new = [item for item in items if not item.id]
        replies = self.pipeline.replies([item.question for item in new])
        unanswered = [item for item, reply in zip(new, replies, strict=True) if reply.kind != "answer"]
        return [item for item in items if item.id] + unanswered

    def changes(self, stored: Sequence[Proposal], new: Sequence[Proposal], answers: Iterable[Answer]) -> list[Proposal]:
        """The proposals that must be written."""
        before = {item.id: replace(item) for item in stored}
        known = {exact_key(phrasing) for answer in answers for phrasing in answer.phrasings}
        news = [item for item in new if item.kind == "answer" or exact_key(item.question) not in known]
        kinds: dict[str, list[Proposal]] = {"phrasing": [], "answer": [], "unanswered": [], "wrong": []}
        for item in (*stored, *news):
            kinds[item.kind].append(item)
        merged = [
            *_merge(kinds["phrasing"], [(item.answer_id, exact_key(item.question)) for item in kinds["phrasing"]]),
            *self._merge_by_question(self._merge_by_reply(kinds["answer"]), SAME_QUESTION),
            *self._merge_by_question(self._still_unanswered(kinds["unanswered"]), SAME_TOPIC),
        ]
        return [item for item in merged if item != before.get(item.id)]
