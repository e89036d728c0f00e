"""The owner's decisions on proposals, and feedback on replies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from chatbot.errors import ChatbotError
from chatbot.knowledge import editing, history, proposals
from chatbot.knowledge.proposals import Proposal
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store
from chatbot.retrieval.cleaning import Cleaner
from chatbot.retrieval.engine import Engine
from chatbot.retrieval.segment import LONGEST_QUESTION
from chatbot.text.normalize import exact_key, printable
from chatbot.text.privacy import mask, masked_line

MOST_FEEDBACK = 10_000
LONGEST_TAUGHT = 10_000


def _set_wrong(store: Store, questions: Sequence[str], answer: int, wrong: bool) -> None:
    settings = BotSettings.read(store)
    marked = dict(settings.wrong)
    for text in map(Cleaner(settings.synonyms), questions):
        marked[text] = sorted({*marked.get(text, []), answer} - (set() if wrong else {answer}))
    if (marked := {text: ids for text, ids in marked.items() if ids}) != settings.wrong:
        store.set("wrong", marked)


class Review:
    """Get one from `Bot.review`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def pending(self) -> list[Proposal]:
        """The most asked first. A proposal about a stored answer has that answer's text."""
        with self._engine.snapshot() as store:
            waiting = proposals.read(store, "status = 'pending'")
            answers = store.answers_by_id({item.answer_id for item in waiting if item.answer_id})
        for item in waiting:
            if (answer := answers.get(item.answer_id or 0)) and not answer.removed:
                item.answer = answer.text
            elif item.answer_id:  # Its answer has been removed since.
                item.kind, item.answer_id = "unanswered", None
        return waiting

    @contextmanager
    def _deciding(self, verb: str, ids: Sequence[int], status: str) -> Iterator[tuple[Store, list[Proposal]]]:
        summary = f"review: {verb} " + (f"proposal {ids[0]}" if len(ids) == 1 else f"{len(ids)} proposals")
        with self._engine.editing() as edit, history.recording(edit.store, summary):
            items = proposals.read(
                edit.store, "status = 'pending' AND id IN (SELECT value FROM json_each(?))", str(list(ids))
            )
            if missing := set(ids) - {item.id for item in items}:
                raise ChatbotError(f"there is no pending proposal {min(missing)}; `chatbot review --list` shows them")
            yield edit.store, items
            for item in items:
                item.status = status
            proposals.write(edit.store, items)

    def accept(self, *ids: int, answer: str | None = None, question: str | None = None) -> None:
        """`answer` and `question` replace the proposed texts. Unanswered questions need an `answer`."""
        with self._deciding("accept", ids, "accepted") as (store, items):
            for item in items:
                if item.needs_text and answer is None:
                    raise ChatbotError(
                        f"proposal {item.id} has no answer, or one with masked parts; write it, or attach a stored one"
                    )
                self._apply(store, item, [question] if question else item.questions, answer)

    def attach(self, id: int, answer_id: int) -> None:
        """Make the proposal's questions phrasings of a stored answer."""
        with self._deciding("attach", [id], "accepted") as (store, (item,)):
            self._apply(store, Proposal("phrasing", [], answer_id=answer_id), item.questions)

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

    def _apply(self, store: Store, item: Proposal, questions: list[str], text: str | None = None) -> None:
        if item.kind == "wrong" and text is None and item.answer_id:
            return _set_wrong(store, questions, item.answer_id, wrong=True)
        if item.answer_id and text is None:
            editing.teach(store, number := item.answer_id, questions)
        else:
            number = editing.add(store, questions, text or item.answer).id
        _set_wrong(store, questions, number, wrong=False)
        # Where another answer has the very question, it would still be given first.
        return editing.release(store, questions, number)

    def _feedback(self, item: Proposal, owner: bool) -> None:
        if not 0 < len(item.questions[0].strip()) <= LONGEST_QUESTION or len(item.answer) > LONGEST_TAUGHT:
            raise ChatbotError(
                f"feedback needs a question of up to {LONGEST_QUESTION:,} characters, and an answer of up to "
                f"{LONGEST_TAUGHT:,}"
            )
        item.questions = [masked_line(item.questions[0])]
        if owner:
            with self._engine.editing() as edit, history.recording(edit.store, f"feedback: {item.kind}"):
                return self._apply(edit.store, item, item.questions)
        item.answer, item.origin, item.evidence = printable(mask(item.answer)), "feedback", ["a visitor's feedback"]
        # It stays out of the history, so that `undo` always reverses the owner's own last change.
        with self._engine.editing(wait=False) as edit:
            store = edit.store
            if (
                item.answer_id
                and item.kind == "phrasing"
                and exact_key(item.questions[0]) in map(exact_key, store.answer(item.answer_id).phrasings)
            ):
                return None
            if item.answer_id:
                store.answer(item.answer_id)
            alike = (
                "status != 'accepted' AND kind = ? AND answer_id IS ? AND answer = ? AND questions = ? COLLATE NOCASE"
            )
            if same := proposals.read(store, alike, item.kind, item.answer_id, item.answer, item.questions[0]):
                same[0].absorb(item)
            elif (
                store.value("SELECT count(*) FROM proposals WHERE status = 'pending' AND origin = 'feedback'")
                >= MOST_FEEDBACK
            ):
                raise ChatbotError(f"{MOST_FEEDBACK:,} pieces of feedback await review, which is the limit")
            return proposals.write(store, same[:1] or [item])
