"""The owner's word that an answer is wrong for a question. Questions are kept as typed, and read when asked."""

from collections.abc import Sequence

from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store
from chatbot.text.normalize import exact_key, words


def _keys(question: str) -> set[str]:
    """Format 1 kept only a question's words."""
    return {exact_key(question), " ".join(words(question))}


def mark_wrong(store: Store, questions: Sequence[str], answer: int) -> None:
    marked = BotSettings.read(store).wrong
    store.set("wrong", marked | {question: sorted({*marked.get(question, ()), answer}) for question in questions})


def lift(store: Store, questions: Sequence[str], answer: int) -> None:
    """The owner now says that this answer is right for these questions."""
    if marked := BotSettings.read(store).wrong:
        keys = {key for question in questions for key in _keys(question)}
        for question, answers in marked.items():
            if answer in answers and exact_key(question) in keys:
                answers.remove(answer)
        store.set("wrong", {question: answers for question, answers in marked.items() if answers})
