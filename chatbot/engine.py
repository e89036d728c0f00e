"""Keeps a store, its encoder and its index in step, across threads and processes."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chatbot.answering.pipeline import BATCH, Pipeline
from chatbot.answering.reply import Reply
from chatbot.errors import ChatbotError, warn
from chatbot.files import replacing
from chatbot.index.building import Progress, quiet
from chatbot.index.index import Index
from chatbot.index.updating import StoredIndex, drop_leftovers, index_in_memory, open_index, update_index
from chatbot.knowledge import history
from chatbot.knowledge.copying import copy_knowledge
from chatbot.knowledge.history import Change
from chatbot.knowledge.own_encoders import OwnEncoders
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store

if TYPE_CHECKING:
    from chatbot.answering.verify.second_opinion import SecondOpinion
    from chatbot.knowledge.purging import PurgeReport
    from chatbot.knowledge.quoting import Quotes


class Snapshot(NamedTuple):
    """One state of a bot: its knowledge, and what answers from it."""

    store: Store
    pipeline: Pipeline


@dataclass
class Edit:
    """An open transaction. The index follows when it ends."""

    store: Store
    erasing: bool = False  # Leave no trace of deleted text in any file.
    vectors_from: Index | None = None  # Another index whose vectors need no encoding again.


class Engine:
    def __init__(self, folder: Path | None, create: bool = False, progress: Progress = quiet) -> None:
        self.folder = folder.absolute() if folder else None
        self.progress = progress
        self.encoders = OwnEncoders(self.folder)
        # A bot that is yet to be made gets its files only with its first change.
        self.is_unmade = bool(self.folder and create and not Store.exists(self.folder))
        self._store = None if self.is_unmade else Store(self.folder)
        self._lock = threading.RLock()
        self._index: StoredIndex | None = None
        self._pipeline: Pipeline | None = None
        self._revision = ""  # Of the state that `_pipeline` answers from.
        self._told_of_repair = False

    def _reader(self) -> Store:
        """Call it with the lock held."""
        if self._store and self._store.is_stale:
            self._store.close()
            self._store = self._pipeline = None
        self._store = self._store or Store(self.folder)
        return self._store

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The knowledge as it stands, without loading the encoder or the index."""
        with self._lock, (store := self._reader()).reading():
            yield store

    @contextmanager
    def answering(self) -> Iterator[Snapshot]:
        """The newest committed state, which stays the same until the block ends."""
        with self._lock:
            # A second try covers files that a writer has just replaced.
            for attempt in ("first", "second", "after a repair"):
                if is_last := attempt == "after a repair":
                    self._repair()
                with self.reading() as store:
                    if pipeline := self._refresh(store, in_memory=is_last):
                        yield Snapshot(store, pipeline)
                        return

    def _repair(self) -> None:
        try:
            with self.editing(wait=False):
                pass
        except ChatbotError as error:
            if not self._told_of_repair:
                self._told_of_repair = True
                warn(f"The search index cannot be rebuilt on disk ({error}), so one is built in memory at each start.")

    def _open_pipeline(self, store: Store, in_memory: bool) -> Pipeline | None:
        encoder = self.encoders.current(store)
        if stored := open_index(store, encoder, self._index):
            self._index = stored
        elif not in_memory:
            return None
        index, settings = stored.index if stored else index_in_memory(store, encoder), BotSettings.read(store)
        return Pipeline(store, index, settings, self._second_opinion if settings.second_opinion else None)

    @cached_property
    def _second_opinion(self) -> "SecondOpinion":
        """It outlives each pipeline, so that an edit loses none of its vectors."""
        from chatbot.answering.verify.second_opinion import SecondOpinion

        return SecondOpinion()

    def _refresh(self, store: Store, in_memory: bool) -> Pipeline | None:
        revision = store.revision()
        if self._pipeline is None or self._revision != revision:
            self._pipeline, self._revision = self._open_pipeline(store, in_memory), revision
        return self._pipeline

    def replies(self, questions: Iterable[str], topic: str | None) -> list[Reply]:
        """A batch at a time, so that other threads get their turn."""
        replies, remaining = [], iter(questions)
        while batch := list(islice(remaining, BATCH)):
            with self.answering() as snapshot:
                replies += snapshot.pipeline.replies(batch, topic)
        return replies

    def snapshot_for(self, edit: Edit) -> Snapshot:
        """Inside `editing`, on the state before any change made there."""
        encoder = self.encoders.current(edit.store)
        stored = open_index(edit.store, encoder, self._index)
        index = stored.index if stored else index_in_memory(edit.store, encoder)
        return Snapshot(edit.store, Pipeline(edit.store, index, BotSettings.read(edit.store)))

    @contextmanager
    def _writer(self, dry_run: bool) -> Iterator[Store]:
        if self.folder is None:
            with self._lock:
                yield self._reader()
        else:  # A connection of its own, so that this process's readers keep answering.
            nowhere = dry_run and self.is_unmade and not Store.exists(self.folder)
            with closing(Store(None if nowhere else self.folder, create=self.is_unmade)) as store:
                yield store

    def _follow(self, edit: Edit) -> StoredIndex:
        encoder = self.encoders.current(edit.store)
        old = open_index(edit.store, encoder, self._index)
        vectors_from = old.index if old else None
        if edit.vectors_from and edit.vectors_from.matcher.encoder.fingerprint == encoder.fingerprint:
            vectors_from = edit.vectors_from
        # An erased text stays in the base segment until the whole is built again.
        return update_index(edit.store, encoder, None if edit.erasing else old, vectors_from, self.progress)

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
                    index = self._follow(edit)
                self._index, self.is_unmade = index, False
            finally:
                with suppress(ChatbotError), store.locked(wait=edit.erasing):
                    drop_leftovers(store)
                    if edit.erasing:
                        self.encoders.drop_unused(store)
            if edit.erasing:
                store.scrub()

    @contextmanager
    def changing(self, summary: str) -> Iterator[tuple[Edit, Change]]:
        """An edit that goes into the history."""
        with self.editing() as edit, history.recording(edit.store, summary) as change:
            yield edit, change

    def purge(self, targets: Sequence[int | str], log: "Callable[[Quotes], bool] | None") -> "PurgeReport":
        from chatbot.knowledge.purging import purge

        with self.editing() as edit:
            edit.erasing = True
            return purge(edit.store, self.encoders, targets, log)

    def copy_to(self, target: Path) -> None:
        if target.is_file() or (target.is_dir() and any(target.iterdir())):
            raise ChatbotError(f"{target}: already exists; copy to a new folder")
        with (
            replacing(target) as draft,
            closing(Engine(draft, create=True)) as copy,
            self.answering() as (store, pipeline),
            copy.editing() as edit,
        ):
            copy_knowledge(store, edit.store)
            copy.encoders.adopt(edit.store, pipeline.encoder, self.encoders.place(pipeline.settings.encoder))
            edit.vectors_from = pipeline.index

    def close(self) -> None:
        with self._lock:
            if self._store:
                self._store.close()
            self._store = self._pipeline = self._index = None
