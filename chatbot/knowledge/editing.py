"""Changes that the owner makes by hand. Each runs inside the caller's transaction."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from chatbot.errors import ChatbotError
from chatbot.knowledge.entry import PLAIN, Answer, Details, is_bare_verdict
from chatbot.knowledge.store import Store
from chatbot.text.normalize import exact_key, fold, squeeze

MAX_CELL = 200_000


def checked(text: str, what: str) -> str:
    if not text.strip():
        raise ChatbotError(f"the {what} is empty")
    if len(text) > MAX_CELL:
        raise ChatbotError(f"the {what} has {len(text):,} characters; the limit is {MAX_CELL:,}")
    return text.strip().encode(errors="replace").decode()


def checked_questions(questions: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(squeeze(checked(question, "question")) for question in questions))


def _save(store: Store, before: Answer, after: Answer) -> Answer:
    """Remember what the file says, so that the next load can tell the owner's edit from a change to the row."""
    if before.source is not None:
        filed = before.filed or before.entry
        after.filed = filed if after.removed or after.entry != filed else None
    if after != before:
        store.update([after])
    return after


def add(store: Store, questions: Sequence[str], text: str, details: Details = PLAIN) -> Answer:
    """Add an answer; if one already has this text, add the questions to it."""
    text, questions = checked(text, "answer"), checked_questions(questions)
    if not questions:
        raise ChatbotError("an answer needs at least one question")
    for same in list(store.answers("NOT removed AND text = ?", text)):
        if details in (PLAIN, same.details) and (not is_bare_verdict(text) or questions[0] in same.questions):
            return edit(store, same.id, add=questions)
    row = Answer(0, text, questions, details=details).to_row()
    return store.answer(
        store.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row[1:]).lastrowid or 0
    )


def edit(
    store: Store,
    number: int,
    text: str | None = None,
    add: Sequence[str] = (),
    drop: Sequence[str] = (),
    **details: Any,
) -> Answer:
    """`details` are fields of `Details`; None leaves one as it is."""
    before, dropped = store.answer(number), {exact_key(question): question for question in drop}
    for key in dropped.keys() - set(map(exact_key, before.phrasings)):
        raise ChatbotError(f'answer {number} has no question "{dropped[key]}"')
    questions, learned = (
        [q for q in kept if exact_key(q) not in dropped] for kept in (before.questions, before.learned)
    )
    questions += [question for question in checked_questions(add) if question not in questions + learned]
    if not questions + learned:
        raise ChatbotError(f"that would leave answer {number} with no question; remove the answer instead")
    after = replace(
        before,
        text=before.text if text is None else checked(text, "answer"),
        questions=questions or learned[:1],
        learned=learned if questions else learned[1:],
        details=before.details._replace(**{name: value for name, value in details.items() if value is not None}),
    )
    return _save(store, before, after)


def teach(store: Store, number: int, phrasings: Sequence[str]) -> int:
    """Add learned phrasings, which outlast a reload of the answer's file. Return how many were new."""
    answer = store.answer(number)
    known = set(map(exact_key, answer.phrasings))
    new = [
        phrasing
        for key, phrasing in {exact_key(p): p for p in checked_questions(phrasings)}.items()
        if key not in known
    ]
    if new:
        store.update([replace(answer, learned=answer.learned + new)])
    return len(new)


def remove(store: Store, target: int | str) -> list[int]:
    """Remove an answer by id, a file's answers, or whatever has this text. Return the ids affected."""
    if isinstance(target, str) and (
        source := store.value("SELECT id FROM sources WHERE path = ?", os.path.realpath(target))
    ):
        store.execute("DELETE FROM sources WHERE id = ?", [source])
        return [number for (number,) in store.execute("DELETE FROM answers WHERE source = ? RETURNING id", [source])]
    if isinstance(target, str):
        if not (affected := remove_text(store, target)):
            raise ChatbotError(f'{store.name}: no question or answer reads "{target}"; `chatbot list WORDS` searches')
        return affected
    answer = store.answer(target)
    if answer.source is None:
        store.execute("DELETE FROM answers WHERE id = ?", [target])
    else:  # The row stays, hidden, or the next load would bring it back.
        _save(store, answer, replace(answer, removed=True))
    return [target]


def remove_text(store: Store, text: str) -> list[int]:
    """Remove the answers with this text, and this question wherever it is. Return the ids of the answers affected."""
    key, affected = exact_key(text), []
    for answer in list(store.answers()):
        asked = [exact_key(phrasing) == key for phrasing in answer.phrasings]
        if all(asked) or exact_key(answer.text) == key:
            remove(store, answer.id)
        elif any(asked):
            edit(store, answer.id, drop=[text])
        else:
            continue
        affected.append(answer.id)
    return affected


def release(store: Store, questions: Sequence[str], keeper: int) -> None:
    """Take these questions from every other answer. One that is left with none is removed."""
    keys = set(map(exact_key, questions))
    for answer in [answer for answer in store.answers() if answer.id != keeper and not answer.details.context_only]:
        if shared := [phrasing for phrasing in answer.phrasings if exact_key(phrasing) in keys]:
            if shared == answer.phrasings:
                remove(store, answer.id)
            else:
                edit(store, answer.id, drop=shared)


def search(store: Store, text: str = "", topic: str | None = None) -> Iterator[Answer]:
    """Answers that hold every word of `text`, in any case."""
    wanted = fold(text).split()
    for answer in store.answers():
        if topic is None or fold(answer.details.topic) == fold(topic):
            held = fold("\n".join([answer.text, answer.details.topic, *answer.phrasings])) if wanted else ""
            if all(word in held for word in wanted):
                yield answer


def topics(store: Store) -> list[str]:
    named = "SELECT DISTINCT json_extract(details, '$.topic') FROM answers WHERE details IS NOT NULL AND NOT removed"
    return sorted(topic for (topic,) in store.execute(named) if topic)
