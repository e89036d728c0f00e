"""One connection to a bot's SQLite file: snapshots for readers, all-or-nothing transactions for writers."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chatbot.errors import ChatbotError
from chatbot.knowledge import migrations
from chatbot.knowledge.entry import Answer

DATABASE = "bot.sqlite"
WAIT_SECONDS = 1800


class Unavailable(ChatbotError):
    """The fault is in the bot's files or their use by others, not in the request."""


class MissingBot(ChatbotError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder}: there is no bot here; create one with `chatbot load FILE`")


class Store:
    """`folder` is None for a bot in memory. A store serves one thread at a time."""

    def __init__(self, folder: Path | None, create: bool = False) -> None:
        self.folder = folder
        self.name = str(folder or "the bot in memory")
        self.writable = True
        with self._clear_errors():
            self.connection = self._connect(folder, create)
            self.execute, self.executemany = self.connection.execute, self.connection.executemany
            found = migrations.version(self.connection)
            if found > len(migrations.MIGRATIONS):
                self.close()
                raise ChatbotError(f"{folder}: the bot is from a newer release (format {found}); upgrade chatbot")
            if folder and not found and not create:
                self.close()
                raise MissingBot(folder)
            if (found or not folder) and found < len(migrations.MIGRATIONS) and self.writable:
                with self.writing():
                    pass

    def _connect(self, folder: Path | None, create: bool) -> sqlite3.Connection:
        address = ":memory:"
        if folder:
            path = folder / DATABASE
            if create and not path.exists():
                folder.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise MissingBot(folder)
            self.writable = os.access(folder, os.W_OK) and (not path.exists() or os.access(path, os.W_OK))
            # Without a log beside it, SQLite can open a WAL database in a read-only folder only as immutable.
            mode = "mode=rwc" if self.writable else "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
            address = f"{path.resolve().as_uri()}?{mode}"
        return sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=1)

    @staticmethod
    def exists(folder: Path) -> bool:
        """False too for the empty file that a killed first load leaves."""
        try:
            Store(folder).close()
        except MissingBot:
            return False
        return True

    def scrub(self) -> None:
        """Rewrite the file and empty its log, so that no deleted text stays in either."""
        with self._clear_errors():
            self.execute("PRAGMA busy_timeout = 60000")
            self.execute("VACUUM")
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise ChatbotError(
                    f"{self.name}: the text is gone, but stays in {DATABASE}-wal until other programs close the bot"
                )

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"{self.name}: cannot use {DATABASE}: {error}") from error
        except OSError as error:
            raise Unavailable(f"{self.name}: cannot write: {error.strerror or error}") from error

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query inside sees the same state, whatever is committed meanwhile."""
        self.execute("BEGIN")
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"{self.name}: cannot use {DATABASE}: {error}") from error
        finally:
            self.connection.rollback()

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[None]:
        """Keep other writers out. Whatever is not committed inside is rolled back."""
        if not self.writable:
            raise Unavailable(f"{self.name}: the bot is read-only")
        with self._clear_errors():
            self._lock(time.monotonic() + (WAIT_SECONDS if wait else 0))
            try:
                migrations.migrate(self.connection)
                yield
            finally:
                self.connection.rollback()

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """Wait for other writers, then commit all that happens inside or none of it."""
        with self.locked(wait):
            self.execute("UPDATE state SET revision = ?", [os.urandom(8).hex()])
            yield
            self.connection.commit()

    def _lock(self, deadline: float) -> None:
        # Short waits in a loop, because Ctrl-C cannot interrupt SQLite's own.
        while True:
            try:
                self.execute("PRAGMA journal_mode = WAL")
                self.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def value(self, query: str, *parameters: Any) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def answers(self, where: str = "NOT removed", *parameters: Any) -> Iterator[Answer]:
        return map(Answer.from_row, self.execute(f"SELECT * FROM answers WHERE {where} ORDER BY id", parameters))

    def answers_by_id(self, ids: Iterable[int]) -> dict[int, Answer]:
        rows = self.execute("SELECT answers.* FROM json_each(?) JOIN answers ON answers.id = value", [str(list(ids))])
        return {row[0]: Answer.from_row(row) for row in rows}

    def answer(self, number: int) -> Answer:
        found = self.answers_by_id([number]).get(number)
        if found is None or found.removed:
            raise ChatbotError(f"{self.name}: there is no answer {number}; `chatbot list` shows the ids")
        return found

    def update(self, answers: Iterable[Answer]) -> None:
        self.executemany(
            "UPDATE answers SET (text, questions, learned, details, source, place, filed, removed)"
            " = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            ((*answer.to_row()[1:], answer.id) for answer in answers),
        )

    def last_answer(self) -> int:
        """The highest id ever given out."""
        return self.value("SELECT seq FROM sqlite_sequence WHERE name = 'answers'") or 0

    def sources(self) -> dict[int, str]:
        return dict(self.execute("SELECT id, path FROM sources"))

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.execute("SELECT id, value FROM settings")}

    def set(self, name: str, value: Any) -> None:
        self.execute(
            "INSERT INTO settings VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET value = excluded.value"
            " WHERE value != excluded.value",
            [name, json.dumps(value, ensure_ascii=False)],
        )
