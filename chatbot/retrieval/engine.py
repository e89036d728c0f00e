"""Keeps a store, its encoder and its index in step, across threads and processes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from chatbot.encoders import Encoder
from chatbot.errors import ChatbotError, warn
from chatbot.knowledge.entry import Entry
from chatbot.knowledge.purging import PurgeReport, purge
from chatbot.knowledge.quoting import Quotes
from chatbot.knowledge.store import Store
from chatbot.retrieval.index import Index, drop_leftovers, index_in_memory, open_index, quiet, update_index
from chatbot.retrieval.own_encoders import OwnEncoders
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.segment import Progress


@dataclass
class Edit:
    """An open transaction. The index follows when it ends."""

    store: Store
    erasing: bool = False  # Leave no trace of deleted text in any file.
    vectors_from: Index | None = None  # Another index whose vectors need no encoding again.


class Engine:
    def __init__(self, folder: Path | None, create: bool = False, progress: Progress = quiet) -> None:
        self.folder, self.progress = folder and folder.absolute(), progress
        # A bot that is yet to be made gets its files only with its first change.
        self.is_unmade = bool(self.folder and create and not Store.exists(self.folder))
        self._store = None if self.is_unmade else Store(self.folder)
        self.encoders = OwnEncoders(self.folder)
        self._lock = threading.RLock()
        self._index: Index | None = None
        self._current: tuple[str, Responder] | None = None
        self._told_of_repair = False

    def _reader(self) -> Store:
        """Call it with the lock held."""
        if self._store and self._store.is_stale:
            self._store.close()
            self._store = self._current = None
        self._store = self._store or Store(self.folder)
        return self._store

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        """The knowledge as it stands, without loading the encoder or the index."""
        with self._lock, (store := self._reader()).reading():
            yield store

    @contextmanager
    def responder(self) -> Iterator[Responder]:
        """A responder on the newest committed state, which stays the same until the block ends."""
        with self._lock:
            # A second try covers files that a writer has just replaced; the third follows a repair.
            for attempt in range(3):
                with (store := self._reader()).reading():
                    if responder := self._refresh(store, in_memory=attempt == 2):
                        yield responder
                        return
                if attempt == 1:
                    self._repair()

    def _repair(self) -> None:
        try:
            with self.editing(wait=False):
                pass
        except ChatbotError as error:
            if not self._told_of_repair:
                self._told_of_repair = True
                warn(f"The search index cannot be rebuilt on disk ({error}), so one is built in memory at each start.")

    def _refresh(self, store: Store, in_memory: bool) -> Responder | None:
        revision = store.revision()
        if self._current is None or self._current[0] != revision:
            encoder = self.encoders.current(store)
            index = open_index(store, encoder, self._index)
            if index is None and not in_memory:
                return None
            self._index = index or index_in_memory(store, encoder)
            self._current = revision, Responder(store, encoder, self._index)
        return self._current[1]

    @contextmanager
    def _writer(self, dry_run: bool) -> Iterator[Store]:
        if self.folder is None:
            with self._lock:
                yield self._reader()
        else:  # A connection of its own, so that this process's readers keep answering.
            nowhere = dry_run and self.is_unmade and not Store.exists(self.folder)
            with closing(Store(None if nowhere else self.folder, create=self.is_unmade)) as store:
                yield store

    def working_responder(self, store: Store) -> Responder:
        """A responder inside `editing`, on the state before any change made there."""
        encoder = self.encoders.current(store)
        return Responder(store, encoder, open_index(store, encoder, self._index) or index_in_memory(store, encoder))

    @contextmanager
    def editing(self, wait: bool = True, dry_run: bool = False) -> Iterator[Edit]:
        """One transaction over the knowledge and the index: both change, or neither."""
        with self._writer(dry_run) as store:
            edit = Edit(store)
            if dry_run:
                with store.locked():
                    yield edit
                return
            try:
                with store.writing(wait):
                    yield edit
                    encoder = self.encoders.current(store)
                    old = edit.vectors_from or open_index(store, encoder, self._index)
                    index = update_index(store, encoder, old, self.progress, edit.erasing or bool(edit.vectors_from))
                self._index, self.is_unmade = index, False
            finally:
                with suppress(ChatbotError), store.locked(wait=edit.erasing):
                    drop_leftovers(store)
                    if edit.erasing:
                        self.encoders.drop_unused(store)
            if edit.erasing:
                store.scrub()

    def purge(self, targets: Sequence[int | str], log: Callable[[Quotes], bool] | None) -> PurgeReport:
        """`log` erases what it is given from the bot's chat log, and says whether it found any."""
        report = PurgeReport()
        with self.editing() as edit:
            edit.erasing = True
            for target in targets:
                found = purge(edit.store, target, report)
                found |= self.encoders.erase_words(edit.store, report.rare_words)
                found |= bool(log and log(report.quotes))
                if not found:
                    kind = "answer" if isinstance(target, int) else "text"
                    raise ChatbotError(f"{edit.store.name}: found no {kind} {target!r} to purge")
            if self.encoders.undo_tuning(edit.store, report.answers):
                report.notes.append("The encoder had been tuned on it, and is untuned again; run `chatbot retrain`.")
        return report

    def close(self) -> None:
        with self._lock:
            if self._store:
                self._store.close()
            self._store = self._current = self._index = None


def scratch_responder(
    entries: list[Entry],
    encoder: Encoder,
    vectors_from: Index | None = None,
    synonyms: Sequence[Sequence[str]] = (),
    caution: float | None = None,
) -> Responder:
    """A throwaway bot in memory, to try something out on."""
    store = Store(None)
    with store.writing():
        store.insert(entries)
        store.set("synonyms", synonyms)
        if caution:
            store.set("caution", caution)
        return Responder(store, encoder, update_index(store, encoder, vectors_from, whole=True))
