"""Review proposals in a terminal, one key each."""

from typing import NamedTuple

import typer

from chatbot.bot import Bot
from chatbot.errors import ChatbotError
from chatbot.fronts.screens import Terminal
from chatbot.knowledge.entry import MOST_ID_DIGITS
from chatbot.knowledge.proposals import Proposal
from chatbot.learning.review import SHOWN_QUESTIONS

TITLES = {
    "phrasing": "a new phrasing of a known answer",
    "answer": "a new question and answer",
    "unanswered": "questions with no answer",
    "wrong": "an answer marked wrong",
}
KEYS = "a accept  e edit  t attach to an answer  r reject  s skip  u undo  q quit"


class Decision(NamedTuple):
    place: int  # Of its proposal, among those waiting.
    change_id: int  # In the bot's history.


def describe(item: Proposal) -> str:
    lines = [f"Proposal {item.id}: {TITLES[item.kind]}, asked {item.count}×"]
    lines += [f"  Q: {question}" for question in item.questions[:SHOWN_QUESTIONS]]
    if item.kind == "answer":
        lines[1] += "   (visitors will see this one)"
    if more := item.questions[SHOWN_QUESTIONS:]:
        lines.append(f"     and {len(more)} more")
    if item.answer:
        lines.append(f"  A: {item.answer}" + (f" (#{item.answer_id})" if item.answer_id else ""))
    return "\n".join([*lines, *(f"  from {evidence}" for evidence in item.evidence)])


def _attach(bot: Bot, screen: Terminal, item: Proposal, number: int) -> bool:
    search = item.question
    while search:
        candidates = bot.ask(search).candidates
        screen.write(
            "\n".join(f"  #{c.id}  {c.question}: {c.answer[:80]}" for c in candidates) or "No answer is close."
        )
        search = screen.ask("An answer's #, or words to search for: ")
        if search.lstrip("#").isdecimal():
            bot.review.attach(number, int(search.lstrip("#")[:MOST_ID_DIGITS]))
            return True
    return False


def _edit(bot: Bot, screen: Terminal, item: Proposal, number: int) -> bool:
    prompt = "Phrasing: " if item.kind == "phrasing" else "Question to show: "
    if not (question := screen.ask(prompt, item.question)):
        return False
    answer = None
    if item.kind != "phrasing":
        draft = item.answer if item.kind == "answer" else ""
        if not (answer := screen.ask("Answer: ", draft)):
            return False
    bot.review.accept(number, answer=answer, question=None if question == item.question else question)
    return True


def _decide(bot: Bot, screen: Terminal, item: Proposal, key: str) -> bool:
    """Whether the key settled the proposal."""
    number = item.id or 0
    if key == "r":
        bot.review.reject(number)
    elif key == "t":
        return _attach(bot, screen, item, number)
    elif key == "a" and not item.needs_text:
        bot.review.accept(number)
    elif key in ("a", "e"):
        return _edit(bot, screen, item, number)
    return key in ("a", "r")


def review_each(bot: Bot) -> None:
    screen, waiting, at, decided = Terminal({}, []), bot.review.pending(), 0, list[Decision]()
    while at < len(waiting):
        screen.write(f"({at + 1} of {len(waiting)}) {describe(waiting[at])}")
        if waiting[at].kind == "answer" and (now := bot.ask(waiting[at].questions[0]).display):
            screen.notice(f"The bot now answers: {now[:200]}")
        screen.notice(KEYS)
        try:
            key = typer.getchar().lower()
        except (KeyboardInterrupt, EOFError):
            return
        try:
            if key == "q":
                return
            if key == "u" and decided and decided[-1].change_id == next(c.id for c in bot.history() if not c.undone):
                bot.undo()
                at = decided.pop().place
            elif key == "s":
                at += 1
            elif _decide(bot, screen, waiting[at], key):
                decided.append(Decision(at, bot.history()[0].id))
                at += 1
        except ChatbotError as error:
            screen.notice(f"error: {error}")
