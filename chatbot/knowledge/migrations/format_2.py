"""Format 2 keeps visitors' words from other visitors, and remembers columns, exports and purges.

It works on bare rows, so that later changes to `Answer` cannot alter what it does.
"""

import json
import sqlite3
from typing import Any, NamedTuple

SCRIPT = """
    ALTER TABLE sources ADD COLUMN columns TEXT;
    ALTER TABLE proposals ADD COLUMN shared TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE state ADD COLUMN identity TEXT;
    UPDATE state SET identity = hex(randomblob(16));
    CREATE TABLE export_edits (id INTEGER PRIMARY KEY, file TEXT NOT NULL, answer INTEGER NOT NULL, entry TEXT);
    CREATE TABLE seals (digest TEXT PRIMARY KEY) WITHOUT ROWID
"""


class _Row(NamedTuple):
    id: int
    text: str
    questions: str
    learned: str
    details: str | None
    source: int | None
    place: str
    filed: str | None
    removed: Any


def _unapproved(connection: sqlite3.Connection) -> set[str]:
    """The questions that came from proposals, apart from the one that review put first for each new answer."""
    approved, proposed = set[str](), set[str]()
    for kind, lines in connection.execute("SELECT kind, questions FROM proposals WHERE status = 'accepted'"):
        questions = lines.split("\n")
        proposed.update(questions)
        if kind != "phrasing":
            approved.add(questions[0])
    return proposed - approved


def _demoted(row: _Row, unapproved: set[str], last_copied: float) -> _Row:
    questions = row.questions.split("\n")
    came_in_a_copy = row.source is None and row.id <= last_copied  # Without the proposals that tell whose they are.
    hidden = set(questions[1:]) if came_in_a_copy else unapproved.intersection(questions)
    filed = row.filed or json.dumps([row.text, questions, row.details], ensure_ascii=False)
    if row.source is not None:
        _, in_file, _ = json.loads(filed)
        hidden.discard(in_file[0])  # The owner's file names the answer by this one.
    if not hidden:
        return row
    learned = [*filter(None, row.learned.split("\n")), *(question for question in questions if question in hidden)]
    return row._replace(
        questions="\n".join(question for question in questions if question not in hidden),
        learned="\n".join(dict.fromkeys(learned)),
        filed=None if row.source is None else filed,
    )


def hide_visitors_questions(connection: sqlite3.Connection) -> None:
    """Format 1 stored every question of an accepted proposal as the owner's. They become learned, in history too."""
    unapproved = _unapproved(connection)
    first_change = connection.execute("SELECT last_answer FROM changes ORDER BY id").fetchone()
    last_copied = first_change[0] if first_change else float("inf")
    if not unapproved and not last_copied:
        return
    rows = map(_Row._make, connection.execute("SELECT * FROM answers"))
    changed = [new for row in rows if (new := _demoted(row, unapproved, last_copied)) != row]
    connection.executemany("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", changed)
    if changed:
        connection.execute("UPDATE state SET search_index = NULL")
    for place, before in connection.execute("SELECT rowid, before FROM journal WHERE name = 'answers'").fetchall():
        row = _Row(*json.loads(before))
        if (new := _demoted(row, unapproved, last_copied)) != row:
            connection.execute(
                "UPDATE journal SET before = ? WHERE rowid = ?", [json.dumps(new, ensure_ascii=False), place]
            )
