"""The owner's decisions on proposals, and feedback on replies."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from chatbot.engine import Engine
from chatbot.errors import ChatbotError
from chatbot.index.segment import LONGEST_QUESTION
from chatbot.knowledge import corrections, editing, proposals
from chatbot.knowledge.proposals import Proposal
from chatbot.knowledge.store import Store
from chatbot.learning.vetting import impersonal, owners_text
from chatbot.text import privacy
from chatbot.text.normalize import exact_key, printable, squeeze
from chatbot.text.privacy.rare_words import RareWords

MOST_FEEDBACK = 10_000
LONGEST_TAUGHT = 10_000
SHOWN_QUESTIONS = 5  # Of a proposal's questions, the owner is shown this many.


class BadFeedback(ChatbotError):
    """The fault is the visitor's, and the message is fit for them to read."""


class _Decisions:
    """Applies proposals, inside one transaction."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.keepers: dict[str, int] = {}

    @cached_property
    def rare(self) -> RareWords:
        return RareWords(owners_text(self.store.answers()))

    def _phrasings(self, item: Proposal, read: int) -> list[str]:
        """The questions that the owner has `read`; and the others, without their rare words."""
        unread = (impersonal(question, item.shared, self.rare) for question in item.questions[read:])
        return [*item.questions[:read], *filter(None, unread)]

    def apply(self, item: Proposal, text: str | None = None, read: int = SHOWN_QUESTIONS) -> None:
        """`text` is an answer in place of the proposed one."""
        if item.origin == "reload":  # These were in the bot already.
            read = len(item.questions)
        if item.answer_id and text is None:
            number, phrasings = item.answer_id, self._phrasings(item, read)
            if item.kind == "wrong":
                corrections.mark_wrong(self.store, phrasings, self.store.answer(number).id)
                return
        else:
            phrasings = self._phrasings(item, max(read, 1))
            number = editing.add(self.store, phrasings[:1], text or item.answer).id
        editing.teach(self.store, number, phrasings)
        corrections.lift(self.store, phrasings, number)
        self.keepers |= dict.fromkeys(phrasings, number)

    def finish(self) -> None:
        editing.release(self.store, self.keepers)


class Review:
    """Get one from `Bot.review`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def pending(self) -> list[Proposal]:
        """The most asked first. A proposal about a stored answer has that answer's text."""
        with self._engine.reading() as store:
            waiting = proposals.pending(store)
            answers = store.answers_by_id({item.answer_id for item in waiting if item.answer_id})
        for item in waiting:
            if (answer := answers.get(item.answer_id or 0)) and not answer.removed:
                item.answer = answer.text
            elif item.answer_id:  # Its answer has been removed since.
                item.kind, item.answer_id = "unanswered", None
        return waiting

    @contextmanager
    def _changing(self, summary: str) -> Iterator[_Decisions]:
        with self._engine.changing(summary) as (edit, _):
            decisions = _Decisions(edit.store)
            yield decisions
            decisions.finish()

    @contextmanager
    def _deciding(self, verb: str, ids: Sequence[int], status: str) -> Iterator[tuple[_Decisions, list[Proposal]]]:
        named = f"proposal {ids[0]}" if len(ids) == 1 else f"{len(ids)} proposals"
        with self._changing(f"review: {verb} {named}") as decisions:
            items = proposals.pending(decisions.store, ids)
            if missing := set(ids) - {item.id for item in items}:
                raise ChatbotError(f"there is no pending proposal {min(missing)}; `chatbot review --list` shows them")
            yield decisions, items
            proposals.write(decisions.store, [replace(item, status=status) for item in items])

    def accept(
        self, *ids: int, answer: str | None = None, question: str | None = None, unread: Collection[int] = ()
    ) -> None:
        """`answer` and `question` replace the proposed texts. Unanswered questions need an `answer`.

        A new answer is shown under its first question; the others are only matched. The phrasings of proposals that
        are accepted `unread` lose their rare words.
        """
        with self._deciding("accept", ids, "accepted") as (decisions, items):
            for item in items:
                if item.needs_text and answer is None:
                    raise ChatbotError(
                        f"proposal {item.id} has no answer, or one with masked parts; write it, or attach a stored one"
                    )
                if question:
                    decisions.apply(replace(item, questions=[squeeze(question), *item.questions[1:]]), answer)
                else:
                    decisions.apply(item, answer, read=0 if item.id in unread else SHOWN_QUESTIONS)

    def attach(self, id: int, answer_id: int, unread: bool = False) -> None:
        """Make the proposal's questions phrasings of a stored answer."""
        with self._deciding("attach", [id], "accepted") as (decisions, (item,)):
            decisions.apply(replace(item, kind="phrasing", answer_id=answer_id), read=0 if unread else SHOWN_QUESTIONS)

    def reject(self, *ids: int) -> None:
        """It is not proposed again."""
        with self._deciding("reject", ids, "rejected"):
            pass

    def good(self, question: str, answer_id: int, owner: bool = False) -> None:
        """This answer is right for the question. The owner's word applies at once; anyone else's is a proposal."""
        self._feedback(Proposal("phrasing", [question], answer_id=answer_id), owner)

    def wrong(self, question: str, answer_id: int, owner: bool = False) -> None:
        self._feedback(Proposal("wrong", [question], answer_id=answer_id), owner)

    def teach(self, question: str, answer: str, owner: bool = False) -> None:
        self._feedback(Proposal("answer", [question], answer), owner)

    def _feedback(self, item: Proposal, owner: bool) -> None:
        question = squeeze(printable(item.question))
        if not 0 < len(question) <= LONGEST_QUESTION or len(item.answer) > LONGEST_TAUGHT:
            raise BadFeedback(
                f"feedback needs a question of up to {LONGEST_QUESTION:,} characters, and an answer of up to "
                f"{LONGEST_TAUGHT:,}"
            )
        if owner:
            with self._changing(f"feedback: {item.kind}") as decisions:
                decisions.apply(replace(item, questions=[question]))
            return
        item.questions, item.answer = [privacy.masked_line(question)], printable(privacy.mask(item.answer))
        item.origin, item.evidence = "feedback", ["a visitor's feedback"]
        # It stays out of the history, so that `undo` always reverses the owner's own last change.
        with self._engine.editing(wait=False) as edit:
            _queue_feedback(edit.store, item)


def _queue_feedback(store: Store, item: Proposal) -> None:
    if item.answer_id is not None:
        if (answer := store.live_answer(item.answer_id)) is None:
            raise BadFeedback(f"there is no answer {item.answer_id}")
        if item.kind == "phrasing" and exact_key(item.question) in map(exact_key, answer.phrasings):
            return
    if same := proposals.same_as(store, item):
        same.absorb(item)
    elif proposals.count_pending(store, "feedback") >= MOST_FEEDBACK:
        raise BadFeedback(f"{MOST_FEEDBACK:,} pieces of feedback await review, which is the limit")
    proposals.write(store, [same or item])
