"""The mark on each exported answer, by which a bot knows its own export when it comes back."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from chatbot.knowledge import history
from chatbot.knowledge.entry import Entry
from chatbot.knowledge.store import Store

CODE_LENGTH = 10
# It starts with a letter, so that no spreadsheet takes it for a number or a date.
_STAMP = re.compile(r"x(?P<code>[0-9a-f]+)-(?P<change>\d{1,15})-(?P<answer>\d{1,15})", re.I)


class Stamp(NamedTuple):
    code: str  # Tells this bot from any other.
    change: int  # The last change before the export.
    answer: int

    def __str__(self) -> str:
        return f"x{self.code}-{self.change}-{self.answer}"

    @staticmethod
    def parse(text: str) -> "Stamp | None":
        found = _STAMP.fullmatch(text)
        return Stamp(found["code"].lower(), int(found["change"]), int(found["answer"])) if found else None


def _code(store: Store, change: int) -> str:
    return sha256(history.signature(store, change).encode()).hexdigest()[:CODE_LENGTH]


def stamped_entries(store: Store) -> list[Entry]:
    """The knowledge, ready to export."""
    change = history.latest(store)
    code = _code(store, change)
    return [replace(answer.exported, stamp=str(Stamp(code, change, answer.id))) for answer in store.answers()]


def own_export(store: Store, entries: Iterable[Entry]) -> Stamp | None:
    """A stamp of the export that most of these entries are from, if this bot wrote it."""
    stamps = filter(None, (Stamp.parse(entry.stamp) for entry in entries if entry.stamp))
    exports = Counter(stamp._replace(answer=0) for stamp in stamps)
    return next((stamp for stamp, _ in exports.most_common() if stamp.code == _code(store, stamp.change)), None)
