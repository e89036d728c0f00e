"""Bring a bot into line with its files, keeping ids, learned phrasings and the owner's edits."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher, get_close_matches
from itertools import repeat
from pathlib import Path

from chatbot.knowledge.entry import PLAIN, Answer, Document, Entry, is_bare_verdict, sealed
from chatbot.knowledge.store import Store
from chatbot.text.normalize import exact_key

REWORDED_PAIRS = 20_000
_COPY_MARK = re.compile(r"(?: ?\(\d+\)|(?: -)? [Cc]opy(?: \d+)?)+$")


@dataclass
class FileReport:
    """What loading one file did. `added`, `changed`, `removed` and `unchanged` count answers."""

    path: str
    answers: int = 0
    questions: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    questions_before: int = 0
    questions_lost: int = 0
    replaces: str | None = None
    skipped: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)  # What was added, changed or removed on a reload.
    notes: list[str] = field(default_factory=list)

    @property
    def drastic(self) -> bool:
        return 5 * self.questions_lost > self.questions_before

    @property
    def warning(self) -> str:
        return f"this load would remove {self.questions_lost:,} of its {self.questions_before:,} questions"


def merge_rows(entries: Iterable[Entry]) -> list[Entry]:
    """Rows that share an answer become one entry, unless it is only "Yes" or "No"."""
    merged: dict[object, Entry] = {}
    for entry in entries:
        key = entry.answer if entry.details is PLAIN or entry.details == PLAIN else (entry.answer, entry.details)
        first = merged.setdefault((key, entry.questions[0]) if is_bare_verdict(entry.answer) else key, entry)
        if first is not entry:
            first.questions += entry.questions
    for entry in merged.values():
        if len(entry.questions) > 1:
            entry.questions = list(dict.fromkeys(entry.questions))
    return list(merged.values())


def _keys(entries: Iterable[Entry]) -> set[str]:
    return {exact_key(question) for entry in entries for question in entry.questions}


def _pair_up(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """Which new entry each old one has become: by sameness, then answer, then questions, key or likeness."""
    pairs: dict[int, int] = {}
    free = dict(enumerate(new))
    for marks in (
        lambda entry: [(entry.answer, question) for question in entry.questions],
        lambda entry: [entry.answer],
        lambda entry: [exact_key(question) for question in entry.questions],
        lambda entry: [entry.details.key] if entry.details.key else [],
    ):
        owners: dict[object, list[int]] = {}
        for at, entry in free.items():
            for mark in marks(entry):
                owners.setdefault(mark, []).append(at)
        for at, entry in enumerate(old):
            if at not in pairs and (
                found := [o for mark in marks(entry) for o in owners.get(mark, ())[:50] if o in free]
            ):
                pairs[at] = found[0] if len(found) == 1 else Counter(found).most_common(1)[0][0]
                del free[pairs[at]]
    left = [at for at in range(len(old)) if at not in pairs]
    for at in left if len(left) * len(free) <= REWORDED_PAIRS else ():
        for other, entry in free.items():
            if _alike(old[at].questions[0], entry.questions[0]) and _alike(old[at].answer, entry.answer):
                pairs[at] = other
                del free[other]
                break
    return pairs


def _alike(one: str, other: str) -> bool:
    """Reworded: nearly all of the shorter text's words are in the longer one."""
    ones, others = exact_key(one).split()[:60], exact_key(other).split()[:60]
    shared = sum(block.size for block in SequenceMatcher(None, ones, others, autojunk=False).get_matching_blocks())
    return shared >= 0.9 * min(len(ones), len(others))


def _merged(answer: Answer, entry: Entry) -> Answer:
    """The file wins where it has changed; elsewhere the owner's edit stays."""
    filed = answer.filed
    if filed is None:
        return replace(answer, text=entry.answer, questions=entry.questions, details=entry.details, place=entry.place)
    same_text = filed.answer in (entry.answer, sealed(entry.answer))
    dropped = set(filed.questions) - set([] if answer.removed else answer.questions)
    own = [question for question in answer.questions if question not in filed.questions]
    questions = [question for question in entry.questions if question not in dropped and question not in own]
    stays_removed = answer.removed and same_text and not questions
    merged = replace(
        answer,
        text=answer.text if same_text else entry.answer,
        questions=answer.questions
        if stays_removed
        else entry.questions
        if answer.removed and not same_text
        else questions + own or entry.questions,
        details=answer.details if entry.details == filed.details else entry.details,
        place=entry.place,
        removed=stays_removed,
    )
    merged.filed = (
        replace(entry, answer=filed.answer if same_text else entry.answer)
        if stays_removed or merged.entry != entry
        else None
    )
    return merged


def _learned_by_entry(stored: Sequence[Answer], pairs: dict[int, int], new: Sequence[Entry]) -> dict[int, list[str]]:
    """A learned phrasing follows the question that it is most like, which may have moved to another answer."""
    learned: dict[int, list[str]] = {}
    homes = {q: at for at, entry in enumerate(new) for q in entry.questions} if any(a.learned for a in stored) else {}
    for at, answer in enumerate(stored):
        kept = set(new[pairs[at]].questions) if answer.learned and at in pairs else set()
        moved = {q: homes[q] for q in answer.questions if q in homes and q not in kept} if answer.learned else {}
        for phrasing in answer.learned:
            nearest = get_close_matches(phrasing, answer.questions, 1, 0)[0] if moved else ""
            if (home := moved.get(nearest, pairs.get(at))) is not None:
                learned.setdefault(home, []).append(phrasing)
    return learned


def insert(
    store: Store, entries: Sequence[Entry], source: int | None, learned: Iterable[Sequence[str]] | None = None
) -> None:
    store.executemany(
        "INSERT INTO answers (text, questions, learned, details, source, place) VALUES (?, ?, ?, nullif(?, ''), ?, ?)",
        (
            (
                e.answer,
                "\n".join(e.questions),
                taught,
                "" if e.details is PLAIN else e.details.to_json(),
                source,
                e.place,
            )
            for e, taught in zip(entries, map("\n".join, learned) if learned else repeat(""), strict=False)
        ),
    )


def _now_in_file(store: Store, stored: Sequence[Answer], entries: Sequence[Entry], corrected: bool) -> list[Answer]:
    """Answers added by hand that the file now has too, as an export does. A `corrected` copy may have changed them."""
    by_hand = list(store.answers("source IS NULL"))
    before = {question for answer in stored for question in answer.questions} if by_hand else set()
    texts = {q: entry.answer for entry in entries for q in entry.questions if q not in before} if by_hand else {}
    return [a for a in by_hand if all(q in texts and (corrected or texts[q] == a.text) for q in a.questions)]


def _sync(store: Store, source: int, entries: list[Entry], report: FileReport) -> None:
    stored = list(store.answers("source = ?", source))
    stored += _now_in_file(store, stored, entries, corrected=bool(report.replaces))
    old = [answer.filed or answer.entry for answer in stored]
    pairs = _pair_up(old, entries) if stored else {}
    learned = _learned_by_entry(stored, pairs, entries)
    still_asked = {question for entry in entries for question in entry.questions} if stored else set()
    updates, deletions = [], []
    for at, answer in enumerate(stored):
        gone = sum(question not in still_asked for question in old[at].questions) * (not answer.removed)
        report.questions_before += len(old[at].questions) * (not answer.removed)
        if at not in pairs:
            deletions.append([answer.id])
            report.removed += not answer.removed
            report.questions_lost += gone
            report.details += [] if answer.removed else [f'removed answer {answer.id}: "{old[at].questions[0]}"']
            if answer.learned and not answer.removed:
                report.notes.append(
                    f"answer {answer.id} left the file with its learned phrasings; `chatbot undo` restores it"
                )
            continue
        entry = entries[pairs[at]]
        if gone:  # A reworded question is not a lost one.
            report.questions_lost += max(0, gone - len(set(entry.questions) - set(old[at].questions)))
        merged = _merged(answer, entry)
        merged.source, merged.learned = source, [p for p in learned.get(pairs[at], []) if p not in merged.questions]
        if merged != answer:
            updates.append(merged)
        if (entry != old[at] and merged.entry != answer.entry) or merged.removed != answer.removed:
            report.changed += 1
            report.details.append(f'changed answer {answer.id}, {entry.place}: "{entry.questions[0]}"')
        if answer.filed and answer.filed.answer != answer.text and merged.text != answer.text:
            report.notes.append(f"{entry.place} has changed, and replaces your edit of answer {answer.id}")
    store.executemany("DELETE FROM answers WHERE id = ?", deletions)
    store.update(updates)
    paired = set(pairs.values())
    new = [at for at in range(len(entries)) if at not in paired]
    insert(store, [entries[at] for at in new], source, [learned.get(at, ()) for at in new] if learned else None)
    if stored:
        report.details += [f'added {entries[at].place}: "{entries[at].questions[0]}"' for at in new]
    report.added, report.unchanged = len(entries) - len(pairs), len(pairs) - report.changed


def _earlier_copy(store: Store, entries: list[Entry], sources: Iterable[int]) -> int | None:
    """The source that shares over half of its questions with these entries, and they with it."""
    keys: set[str] = set()
    best, most = None, 0
    for source in sources:
        keys = keys or _keys(entries)
        theirs = _keys(answer.filed or answer.entry for answer in store.answers("source = ?", source))
        shared = len(keys & theirs)
        if 2 * shared > max(len(keys), len(theirs)) and shared > most:
            best, most = source, shared
    return best


def _note_conflicts(store: Store, reports: dict[int, FileReport]) -> None:
    first: dict[str, tuple[str, str, int, str]] = {}
    paths = store.sources()
    searched = "NOT removed AND (details IS NULL OR json_extract(details, '$.context_only') IS NULL)"
    for row in store.execute(f"SELECT questions, text, source, place FROM answers WHERE {searched} ORDER BY id"):
        for question in row[0].split("\n"):
            other = first.setdefault(exact_key(question), row)
            if other is not row and other[1] != row[1] and (report := reports.get(row[2]) or reports.get(other[2])):
                one, two = (f"{Path(paths[r[2]]).name} {r[3]}" if r[2] else "added by hand" for r in (other, row))
                report.notes.append(
                    f'"{question}" has two answers ({one}; {two}): both are kept, and the first is given'
                )


def without_older_copies(documents: Sequence[Document]) -> list[Document]:
    """Of "faq.csv" and "faq (2).csv" side by side, only the newer counts."""
    families: dict[Path, list[Document]] = {}
    for document in documents:
        path = Path(document.path)
        families.setdefault(path.with_stem(_COPY_MARK.sub("", path.stem) or path.stem), []).append(document)
    older = set()
    for family in (family for family in families.values() if family[1:]):
        newest = max(family, key=lambda document: (Path(document.path).stat().st_mtime, len(document.path)))
        keys = _keys(newest.entries)
        for other in family:
            if other is not newest and 2 * len(keys & (theirs := _keys(other.entries))) > max(len(keys), len(theirs)):
                older.add(other.path)
                newest.skipped.append(f"{Path(other.path).name}: an older copy of this file")
    return [document for document in documents if document.path not in older]


def load(store: Store, documents: Sequence[Document], folders: Sequence[Path] = ()) -> list[FileReport]:
    """Apply the documents. Files that have vanished from one of the `folders` lose their rows too."""
    documents = without_older_copies(documents)
    known = {path: source for source, path in store.sources().items()}
    named = {document.path for document in documents}
    unclaimed = {source: path for path, source in known.items() if path not in named}
    reports: dict[int, FileReport] = {}
    for document in documents:
        entries = merge_rows(document.entries)
        report = FileReport(
            document.path, len(entries), sum(len(e.questions) for e in entries), skipped=document.skipped
        )
        source = known.get(document.path)
        if source is None and (source := _earlier_copy(store, entries, unclaimed)) is not None:
            report.replaces = unclaimed.pop(source)
            store.execute("UPDATE sources SET path = ? WHERE id = ?", [document.path, source])
        if source is None:
            source = store.execute("INSERT INTO sources (path) VALUES (?)", [document.path]).lastrowid or 0
        _sync(store, source, entries, reports.setdefault(source, report))
    for source, path in unclaimed.items():
        if any(Path(path).is_relative_to(folder) for folder in folders) and not Path(path).exists():
            _sync(store, source, [], reports.setdefault(source, FileReport(path, notes=["the file is gone"])))
            store.execute("DELETE FROM sources WHERE id = ?", [source])
    _note_conflicts(store, reports)
    return list(reports.values())
