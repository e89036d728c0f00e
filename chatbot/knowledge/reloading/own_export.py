"""Load a bot's own export: what was changed in the file since it was written becomes edits in the bot.

The history tells what the export said, so that an old export cannot reverse what the bot has been told since.
`export_edits` keeps how each loaded file differed from that, for its next load.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from chatbot.knowledge import editing, history
from chatbot.knowledge.entry import PLAIN, Answer, Document, Entry, is_bare_verdict
from chatbot.knowledge.reloading.merging import merged, own_phrasings
from chatbot.knowledge.reloading.pairing import pair_up
from chatbot.knowledge.reloading.report import FileReport
from chatbot.knowledge.reloading.rows import joined, merge_rows
from chatbot.knowledge.reloading.stamps import Stamp
from chatbot.knowledge.seals import PURGED, Seals, is_usable
from chatbot.knowledge.store import Store
from chatbot.text.normalize import exact_key


def _same(one: Entry, other: Entry) -> bool:
    """Whatever the order of the rows."""
    sides = ((e.answer, e.details, set(e.questions), set(e.learned)) for e in (one, other))
    return next(sides) == next(sides)


class ExportLoad:
    def __init__(self, store: Store, document: Document, export: Stamp, seals: Seals) -> None:
        self.store, self.export, self.file = store, export, f"{export} {document.path}"
        self.rows = list(map(seals.redacted, document.entries))
        self.in_file = {phrasing for row in self.rows for phrasing in row.phrasings}
        self.report = replace(FileReport.of(document), is_export=True)
        answers = history.answers_as_of(store, export.change)
        self.written = {number: seals.redacted(answer.exported) for number, answer in answers.items()}
        self.edits = self._read_edits()
        self.before = {number: entry for number, entry in (self.written | self.edits).items() if entry}
        self.answers = {answer.id: answer for answer in store.answers_and_removed()}

    def _read_edits(self) -> dict[int, Entry | None]:
        rows = self.store.execute("SELECT answer, entry FROM export_edits WHERE file = ?", [self.file])
        return {number: Entry.from_json(entry) if entry else None for number, entry in rows}

    def _write_edits(self, now: dict[int, Entry]) -> None:
        edits: dict[int, Entry | None] = dict.fromkeys(self.written.keys() - now.keys())
        edits |= {n: entry for n, entry in now.items() if n not in self.written or not _same(entry, self.written[n])}
        if edits != self.edits:
            self.store.execute("DELETE FROM export_edits WHERE file = ?", [self.file])
            self.store.executemany(
                "INSERT INTO export_edits VALUES (NULL, ?, ?, ?)",
                ((self.file, number, entry and entry.to_json()) for number, entry in edits.items()),
            )

    def apply(self) -> FileReport:
        now, new = self._identify()
        if self.report.skipped:
            self._keep_skipped(now)
        self.report.questions_before = sum(len(entry.phrasings) for entry in self.before.values())
        for number, entry in list(now.items()):
            if not self._change(number, entry):
                new.append(now.pop(number))
        for number in sorted(self.before.keys() - now.keys()):
            self._remove(number)
        self.report.skipped += [f"{entry.place}: {PURGED}" for entry in new if not is_usable(entry)]
        new = list(filter(is_usable, new))
        self.report.added, self.report.unchanged = len(new), len(now) - self.report.changed
        self.report.details += [f'added {entry.place}: "{entry.title}"' for entry in new]
        now.update(zip(self.store.insert(new), new, strict=True))
        self.report.count(list(now.values()))
        self._write_edits(now)
        return self.report

    def _keep_skipped(self, now: dict[int, Entry]) -> None:
        """A row that was hidden or could not be read looks deleted, and is not."""
        for number, before in self.before.items():
            questions = [question for question in before.questions if question not in self.in_file]
            learned = tuple(phrasing for phrasing in before.learned if phrasing not in self.in_file)
            missing = replace(before, questions=questions, learned=learned)
            if missing.phrasings:
                now[number] = joined([now.get(number, missing), missing])
        self.report.notes.append("since something was skipped, nothing is removed")

    def _answer_of(self, row: Entry) -> int | None:
        """The id in its stamp; unless that fits neither question nor text, as when other columns were sorted alone."""
        stamp = Stamp.parse(row.stamp)
        if not stamp or stamp.code != self.export.code or stamp.answer not in self.before:
            return None
        owners = [number for phrasing in row.phrasings for number in self.owners.get(phrasing, ())]
        if not owners or stamp.answer in owners or row.answer == self.before[stamp.answer].answer:
            return stamp.answer
        return next((number for number in owners if self.before[number].answer == row.answer), owners[0])

    @cached_property
    def owners(self) -> dict[str, list[int]]:
        owners: dict[str, list[int]] = {}
        for number, entry in self.before.items():
            for phrasing in entry.phrasings:
                owners.setdefault(phrasing, []).append(number)
        return owners

    def _identify(self) -> tuple[dict[int, Entry], list[Entry]]:
        """What the file says of each known answer, and its new entries."""
        by_answer: dict[int | None, list[Entry]] = {}
        for row in self.rows:
            by_answer.setdefault(self._answer_of(row), []).append(row)
        loose, rows = by_answer.pop(None, []), dict[int, list[Entry]]()
        for number in filter(None, by_answer):
            rows[number], strangers = self._one_answer(number, by_answer[number])
            loose += strangers
        new = self._place(merge_rows(row for row in loose if row.phrasings), rows)
        return {number: joined(group) for number, group in rows.items()}, new

    def _place(self, entries: Sequence[Entry], rows: dict[int, list[Entry]]) -> list[Entry]:
        """Add to `rows` the entries that belong to a known answer though they have no stamp. Return the others."""
        # A row that repeats an answer's text is another phrasing of it, as in any file.
        by_text = {group[0].answer: group for group in rows.values() if not is_bare_verdict(group[0].answer)}
        unclaimed = [number for number in self.before if number not in rows]
        pairs = pair_up([self.before[number] for number in unclaimed], entries)
        rows |= {unclaimed[old]: [entries[at]] for old, at in pairs.items()}
        added_since, paired, new = self._added_since(), set(pairs.values()), []
        for entry in (entry for at, entry in enumerate(entries) if at not in paired):
            twin = added_since.get(exact_key(entry.title))
            if twin and twin.id not in rows:
                self.before[twin.id], rows[twin.id] = Entry(twin.text, []), [entry]
            elif entry.answer in by_text and entry.details in (PLAIN, by_text[entry.answer][0].details):
                by_text[entry.answer].append(entry)
            else:
                new.append(entry)
        return new

    def _added_since(self) -> dict[str, Answer]:
        """By question. Another copy of this export may have brought them in."""
        added = (a for a in self.answers.values() if a.source is None and a.id not in self.before)
        return {exact_key(question): answer for answer in added for question in answer.questions}

    def _one_answer(self, number: int, rows: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
        """The rows that are this answer, with its new text first; and those that only carry a copy of its stamp."""
        before = self.before[number]
        known = set(before.phrasings)
        old_rows = [row for row in rows if not known.isdisjoint(row.phrasings)] or rows[:1]
        text = next((row.answer for row in old_rows if row.answer != before.answer), before.answer)
        details = next((row.details for row in old_rows if row.details != before.details), before.details)
        own = [row for row in rows if row.answer in (text, before.answer)]
        if any(row.answer != text for row in own):
            place = next(row.place for row in own if row.answer == text)
            self.report.notes.append(f"{place} changes answer {number} for all its phrasings")
        strangers = [row for row in rows if row.answer not in (text, before.answer)]
        return [replace(own[0], answer=text, details=details), *own[1:]], strangers

    def _change(self, number: int, now: Entry) -> bool:
        """Return False if the row has changed but its answer is no more."""
        before, answer = self.before[number], self.answers.get(number)
        if _same(before, now):
            if is_usable(now) and (answer is None or answer.removed):
                self.report.notes.append(f"answer {number} has been removed since this export, and stays so")
            elif answer and answer.text != now.answer:
                self.report.notes.append(f"answer {number} has changed since this export, and keeps its newer text")
            return True
        if answer is None:
            return False
        # A missing mark may be a deleted column, so it approves nothing.
        hidden = set(before.learned).union(answer.learned).difference(answer.questions).union(now.learned)
        marked = replace(
            now,
            questions=[question for question in now.questions if question not in hidden],
            learned=tuple(phrasing for phrasing in now.phrasings if phrasing in hidden),
        )
        after = merged(answer, before, marked)
        if editing.save(self.store, answer, after) != answer:
            self.report.changed += 1
            self.report.details.append(f'changed answer {number}, {now.place}: "{after.title}"')
            if answer.text not in (before.answer, after.text):
                self.report.notes.append(f"{now.place} replaces a later change to answer {number}")
            self._account_for(answer, after.phrasings)
        return True

    def _remove(self, number: int) -> None:
        answer = self.answers.get(number)
        if answer and not answer.removed and is_usable(self.before[number]):
            editing.remove(self.store, answer)
            self.report.removed += 1
            self.report.details.append(f'removed answer {number}: "{answer.title}"')
            self._account_for(answer, [])

    def _account_for(self, answer: Answer, left: Sequence[str]) -> None:
        lost = set(answer.phrasings).difference(left, self.in_file)
        self.report.questions_lost += min(len(lost), max(0, len(answer.phrasings) - len(left)))
        not_in_file = set(own_phrasings(answer)) | lost.difference(self.before[answer.id].phrasings)
        orphans = [phrasing for phrasing in answer.phrasings if phrasing in lost and phrasing in not_in_file]
        self.report.offer(self.store, orphans, answer.id, answer.title)
