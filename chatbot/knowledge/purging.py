"""Erase an answer or a text for good."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from chatbot.errors import ChatbotError
from chatbot.knowledge import editing
from chatbot.knowledge.entry import Answer, Entry, sealed
from chatbot.knowledge.store import Store
from chatbot.text.normalize import exact_key, words


def _texts(value: Any) -> Iterator[str]:
    """Every string in a row, those inside its JSON columns included."""
    if isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value
        try:
            yield from _texts(json.loads(value)) if value[:1] in "[{" else ()
        except (ValueError, RecursionError):
            return


def _plain(text: str) -> str:
    return " ".join(words(text)) or text


def _erase_answer(store: Store, number: int) -> Callable[[Any], bool]:
    """Delete every version of it. Return a test for other rows that repeat one of its texts."""
    versions = [
        json.loads(row)
        for (row,) in store.execute("SELECT before FROM journal WHERE name = 'answers' AND key = ?", [number])
    ]
    versions += store.execute("SELECT * FROM answers WHERE id = ?", [number]).fetchall()
    store.execute("DELETE FROM answers WHERE id = ?", [number])
    store.execute("DELETE FROM journal WHERE name = 'answers' AND key = ?", [number])
    store.execute("DELETE FROM proposals WHERE answer_id = ?", [number])
    texts = {_plain(text) for row in versions for text in (row[1], *Answer.from_row(row).phrasings)}
    texts -= {_plain(text) for answer in store.answers() for text in (answer.text, *answer.phrasings)}
    return lambda row: any(_plain(part) in texts for text in _texts(row) for part in (text, *text.split("\n")))


def _erase_text(store: Store, target: str) -> Callable[[Any], bool]:
    needle = _plain(target)
    if len(needle) < 3:
        raise ChatbotError(f"{target!r} is too short to purge; give the answer's id or more of the text")

    def holds(row: Any) -> bool:
        return any(needle in _plain(text) for text in _texts(row))

    key = exact_key(target)
    whole = [a.id for a in store.answers() if exact_key(a.text) == key or all(exact_key(p) == key for p in a.phrasings)]
    editing.remove_text(store, target)
    if inside := [
        str(answer.id) for answer in store.answers() if holds([answer.text, answer.phrasings, answer.details])
    ]:
        raise ChatbotError(f"that text is part of answer {', '.join(inside[:20])}: edit it out or purge that id")
    gone = whole + [answer.id for answer in store.answers("removed") if holds(answer.to_row())]
    store.executemany("DELETE FROM answers WHERE id = ?", [[number] for number in gone])
    return holds


def purge(store: Store, target: int | str) -> None:
    """History that held the text goes with it, so `undo` leaves those answers as they are."""
    before = store.connection.total_changes
    holds = _erase_answer(store, target) if isinstance(target, int) else _erase_text(store, target)
    for answer in list(store.answers("filed IS NOT NULL AND NOT removed")):
        if (filed := answer.filed) and holds(answer.to_row()[7]):
            text, questions = (
                sealed(filed.answer) if holds(filed.answer) else filed.answer,
                [q for q in filed.questions if not holds(q)],
            )
            details = answer.details if holds(filed.details) else filed.details
            store.update([replace(answer, filed=Entry(text, questions or answer.questions, details))])
    if any(map(holds, wrong := store.settings().get("wrong", {}))):
        store.set("wrong", {question: ids for question, ids in wrong.items() if not holds(question)})
    for table, columns in (("journal", "before"), ("proposals", "questions, answer, evidence")):
        rows = store.execute(f"SELECT rowid, {columns} FROM {table}").fetchall()
        store.executemany(f"DELETE FROM {table} WHERE rowid = ?", [row[:1] for row in rows if holds(row[1:])])
    if store.connection.total_changes == before:
        raise ChatbotError(
            f"{store.name}: found no {'answer' if isinstance(target, int) else 'text'} {target!r} to purge"
        )
