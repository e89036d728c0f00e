"""Each change keeps the rows that it replaced, so that it can be undone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from chatbot.errors import ChatbotError
from chatbot.knowledge.migrations import JOURNALLED
from chatbot.knowledge.store import Store


@dataclass
class Change:
    """A summary names ids and files, never stored text, so that a purge need not rewrite it."""

    id: int
    time: str
    summary: str
    undone: bool = False


def _triggers(store: Store, change: int) -> dict[str, str]:
    triggers = {}
    for table in JOURNALLED:
        columns = ", ".join(
            f"old.{name}" for (name,) in store.execute("SELECT name FROM pragma_table_info(?)", [table])
        )
        record = f"INSERT INTO journal VALUES ({change}, '{table}'"
        for event in ("UPDATE", "DELETE"):
            triggers[f"{table}_{event}"] = (
                f"AFTER {event} ON {table} BEGIN {record}, old.id, json_array({columns})); END"
            )
        # New answers need no journal: they are the ids past `last_answer`.
        if table != "answers":
            triggers[f"{table}_INSERT"] = f"AFTER INSERT ON {table} BEGIN {record}, new.id, NULL); END"
    # The search index learns from `touched` which of its answers are out of date.
    touch = "BEGIN INSERT OR IGNORE INTO touched VALUES (old.id); END"
    searched = "({0}.text, {0}.questions, {0}.learned, {0}.details, {0}.removed)"
    triggers["touch_UPDATE"] = (
        f"AFTER UPDATE ON answers WHEN {searched.format('old')} IS NOT {searched.format('new')} {touch}"
    )
    triggers["touch_DELETE"] = f"AFTER DELETE ON answers {touch}"
    return triggers


@contextmanager
def recording(store: Store, summary: str) -> Iterator[Change]:
    """Journal what happens inside, within `store.writing()`. A change that alters nothing leaves no trace."""
    number = (store.value("SELECT max(id) FROM changes") or 0) + 1
    change = Change(number, datetime.now().astimezone().isoformat(timespec="seconds"), summary)
    last_answer, triggers = store.last_answer(), _triggers(store, number)
    for name, body in triggers.items():
        store.execute(f"CREATE TEMP TRIGGER {name} {body}")
    yield change  # On an error, the rollback drops the triggers too.
    for name in triggers:
        store.execute(f"DROP TRIGGER {name}")
    if store.last_answer() > last_answer or store.value("SELECT 1 FROM journal WHERE change = ?", number):
        store.execute("INSERT INTO changes VALUES (?, ?, ?, ?, 0)", [number, change.time, change.summary, last_answer])


def changes(store: Store) -> list[Change]:
    """Newest first."""
    rows = store.execute("SELECT id, time, summary, undone FROM changes ORDER BY id DESC")
    return [Change(number, time, summary, bool(undone)) for number, time, summary, undone in rows]


def undo(store: Store) -> Change:
    """Reverse the newest change that still stands."""
    row = store.execute(
        "SELECT id, time, summary, last_answer FROM changes WHERE NOT undone ORDER BY id DESC"
    ).fetchone()
    if row is None:
        raise ChatbotError(f"{store.name}: there is nothing to undo")
    number, time, summary, last_answer = row
    journal = store.execute("SELECT name, key, before FROM journal WHERE change = ? ORDER BY rowid DESC", [number])
    for table, key, before in journal.fetchall():
        if table not in JOURNALLED:
            raise ChatbotError(f"{store.name}: damaged history in change {number}")
        store.execute(f"DELETE FROM {table} WHERE id = ?", [key])
        if before is not None:
            values = json.loads(before)
            store.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
    store.execute(
        "INSERT OR IGNORE INTO touched SELECT key FROM journal WHERE change = ? AND name = 'answers'", [number]
    )
    store.execute("INSERT OR IGNORE INTO touched SELECT id FROM answers WHERE id > ?", [last_answer])
    store.execute("DELETE FROM answers WHERE id > ?", [last_answer])
    store.execute("DELETE FROM journal WHERE change = ?", [number])
    store.execute("UPDATE changes SET undone = 1 WHERE id = ?", [number])
    return Change(number, time, summary, undone=True)
