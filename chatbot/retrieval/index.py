"""A bot's search index: a base segment, and a small one for the answers changed since.

A writer builds the segments inside its transaction and records their names in the database, so knowledge and index
change at the same instant. Files that the database does not name are leftovers.
"""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from chatbot.encoders import Encoder
from chatbot.files import delete
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store
from chatbot.retrieval import lexical
from chatbot.retrieval.building import build_segment
from chatbot.retrieval.cleaning import Cleaner
from chatbot.retrieval.segment import ANSWER, PROSE, TOPIC, Progress, Segment, topic_digest
from chatbot.retrieval.segment_files import open_segment

VERSION = 2  # Raise it when cleaning, sketches or segments change; bots then rebuild their index.
FOLDER = "index"
ALWAYS_REBUILT = 2000
MOST_RECENT, RECENT_SHARE = 10_000, 0.05


def quiet(done: int, total: int) -> None:
    """Report no progress."""


class Pool(NamedTuple):
    """Candidate questions. `prose` is the query's cosine with each one's answer, or NaN where that is not prose."""

    rows: np.ndarray
    vectors: np.ndarray
    sketches: np.ndarray
    prose: np.ndarray


@dataclass
class Index:
    base: Segment
    recent: Segment | None = None
    outdated: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # Sorted answer ids to skip in `base`.
    record: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.segments = [self.base, self.recent] if self.recent else [self.base]
        self.answers, self.foreignness = self.base.arrays["shape"].tolist()

    def _usable(self, segment: Segment, rows: np.ndarray, topic: str | None) -> np.ndarray:
        if len(self.outdated) and segment is self.base:
            answers = segment.rows[rows, ANSWER]
            rows = rows[self.outdated.take(self.outdated.searchsorted(answers), mode="clip") != answers]
        return rows if topic is None else rows[segment.rows[rows, TOPIC] == topic_digest(topic)]

    def exact(self, key: np.ndarray, topic: str | None) -> list[list[int]]:
        """The rows of a question typed again, the first loaded first."""
        found = [(segment, rows) for segment in self.segments if len(rows := segment.exact(key))]
        return sorted(row for s, rows in found for row in s.rows[self._usable(s, rows, topic)[:20]].tolist())

    def frequency(self, terms: list[str]) -> np.ndarray:
        """In how many stored questions each term occurs."""
        hashes, tables = lexical.term_hashes(terms), [segment.arrays["terms"] for segment in self.segments]
        return sum(
            (table.searchsorted(hashes, "right") - table.searchsorted(hashes) for table in tables),
            np.zeros(len(terms), int),
        )

    def pool(self, text: str, vector: np.ndarray, nearest: list[np.ndarray], hits: int, topic: str | None) -> Pool:
        """Each segment's `nearest` rows and its best lexical hits."""
        hashes, pools = lexical.term_hashes(lexical.terms_of(text)), []
        for segment, rows in zip(self.segments, nearest, strict=True):
            if len(rows) < len(segment):
                rows = np.array(
                    sorted({*rows.tolist(), *lexical.best_hits(segment.arrays, hashes, hits).tolist()}), np.intp
                )
            rows = self._usable(segment, rows, topic)
            facts, sketches = segment.rows.take(rows, 0), segment.arrays["sketches"].take(rows, 0).astype(np.float32)
            sketches *= segment.arrays["scales"].take(rows)[:, None]
            prose = np.where(facts[:, PROSE] < 0, np.nan, segment.vectors.take(facts[:, PROSE], 0) @ vector)
            pools.append(Pool(facts, segment.vectors.take(rows, 0), sketches, prose))
        return pools[0] if len(pools) == 1 else Pool(*map(np.concatenate, zip(*pools, strict=True)))


def _touched(store: Store) -> np.ndarray:
    return np.array(store.touched(), np.int64)


def open_index(store: Store, encoder: Encoder, held: Index | None) -> Index | None:
    """The index that the database names, reusing what `held` has open; None if it is lost, damaged or stale."""
    record = store.index_record()
    if record.get("made_with") != [VERSION, encoder.fingerprint]:
        return None
    segments = []
    for part in ("base", "recent"):
        name = record[part]
        if name and held and held.record.get(part) == name:
            segments.append(getattr(held, part))
        elif (
            name
            and store.folder
            and name.isalnum()
            and (segment := open_segment(store.folder / FOLDER / name)) is not None
        ):
            segments.append(segment)
        elif name:
            return None
    return Index(segments[0], segments[1] if segments[1:] else None, _touched(store), record)


def index_in_memory(store: Store, encoder: Encoder) -> Index:
    """For a reader that cannot write a lost index again. It is searched exactly."""
    clean = Cleaner(BotSettings.read(store).synonyms)
    return Index(build_segment(store.answers(), encoder, clean, [], None, None, quiet))


def update_index(
    store: Store, encoder: Encoder, old: Index | None, progress: Progress = quiet, whole: bool = False
) -> Index:
    """Index what has changed since `old`. Call it inside `store.writing()`."""
    synonyms, name = BotSettings.read(store).synonyms, os.urandom(8).hex()
    folder, clean = store.folder and store.folder / FOLDER / name, Cleaner(synonyms)
    record = {"made_with": [VERSION, encoder.fingerprint], "synonyms": synonyms}
    old = old if old and old.record.get("made_with") == record["made_with"] else None
    changed, outdated = None, _touched(store)
    unchanged = not len(outdated) and old and old.record["last_answer"] == store.last_answer()
    if old and unchanged and not whole and old.record["synonyms"] == synonyms:
        return old
    if old and not whole and len(old.base) > ALWAYS_REBUILT and old.record["synonyms"] == synonyms:
        allowed = min(MOST_RECENT, RECENT_SHARE * len(old.base))
        if len(outdated) + store.last_answer() - old.record["last_answer"] <= allowed:
            changed = store.answers_touched_or_after(old.record["last_answer"])
            dropped = np.isin(old.base.rows[:, ANSWER], outdated).sum()
            changed = changed if dropped + sum(len(answer.phrasings) for answer in changed) <= allowed else None
    if old and changed is not None:
        recent = build_segment(changed, encoder, clean, old.segments, old.base, folder, progress)
        index = Index(old.base, recent, outdated, {**old.record, "recent": name})
    else:
        base = build_segment(store.answers(), encoder, clean, old.segments if old else [], None, folder, progress)
        index = Index(base, record={**record, "base": name, "recent": None, "last_answer": store.last_answer()})
        store.forget_touched()
    store.set_index_record(index.record)
    return index


def drop_leftovers(store: Store) -> None:
    """Delete index files that the database does not name. Call it inside `store.locked()`."""
    record = store.index_record()
    for path in (store.folder / FOLDER).glob("*") if store.folder else ():
        if path.name not in (record.get("base"), record.get("recent")) and len(path.name) == 16 and path.name.isalnum():
            delete(path)
