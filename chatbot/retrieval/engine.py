"""Keeps a store, its encoder and its index in step, across threads and processes."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from chatbot.encoders import SHIPPED, Encoder, load_encoder
from chatbot.encoders.base import TokenEncoder
from chatbot.errors import ChatbotError
from chatbot.files import replacing
from chatbot.knowledge import sync
from chatbot.knowledge.entry import Entry
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store
from chatbot.retrieval.index import Index, drop_leftovers, index_in_memory, open_index, quiet, update_index
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.segment import Progress

OWN_ENCODERS = "encoders"


@dataclass
class Edit:
    """An open transaction. The index follows when it ends."""

    store: Store
    erasing: bool = False  # Leave no trace of deleted text in any file.
    vectors_from: Index | None = None  # Another index whose vectors need no encoding again.


class Engine:
    def __init__(self, folder: Path | None, create: bool = False, progress: Progress = quiet) -> None:
        self.folder, self.progress = folder, progress
        # A bot that is yet to be made gets its files only with its first change.
        self._store = None if folder and create and not Store.exists(folder) else Store(folder)
        self._lock = threading.RLock()
        self._encoders: dict[str, Encoder] = {}
        self._index: Index | None = None
        self._current: tuple[str, Responder] | None = None

    @property
    def store(self) -> Store:
        self._store = self._store or Store(self.folder)
        return self._store

    def encoder_place(self, store: Store) -> str:
        """What `load_encoder` takes to open this bot's encoder."""
        name = BotSettings.read(store).encoder
        return (
            str(self.folder.resolve() / OWN_ENCODERS / Path(name).name)
            if self.folder and name.startswith(OWN_ENCODERS + "/")
            else name
        )

    def encoder(self, store: Store) -> Encoder:
        name = BotSettings.read(store).encoder
        if name not in self._encoders:
            self._encoders[name] = load_encoder(self.encoder_place(store))
        return self._encoders[name]

    def adopt(self, store: Store, encoder: Encoder, name: str | None) -> None:
        """Make this the bot's encoder. One from a folder is copied in, so that the bot can be moved."""
        stored = name or ""
        if name is None or name.startswith(OWN_ENCODERS + "/") or (name not in SHIPPED and Path(name).is_dir()):
            stored = f"{OWN_ENCODERS}/{encoder.fingerprint}"
            if self.folder and not (self.folder / stored).exists():
                with replacing(self.folder / stored) as draft:
                    if isinstance(encoder, TokenEncoder):
                        encoder.model.write(draft)
                    else:
                        shutil.copytree(str(name), draft)
        self._encoders[stored] = encoder
        store.set("encoder", stored)

    def start_with(self, store: Store, encoder: Encoder, name: str, dry_run: bool) -> None:
        """Choose a new bot's encoder. One that has answers keeps its own."""
        if store.value("SELECT 1 FROM answers") and self.encoder(store).fingerprint != encoder.fingerprint:
            raise ChatbotError(
                f"{store.name}: a load never changes a bot's encoder; use `chatbot retrain --encoder {name}`"
            )
        if not dry_run:
            self.adopt(store, encoder, name)

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        """The knowledge as it stands, without loading the encoder or the index."""
        with self._lock, self.store.reading():
            yield self.store

    @contextmanager
    def responder(self) -> Iterator[Responder]:
        """A responder on the newest committed state, which stays the same until the block ends."""
        with self._lock:
            # A second try covers files that a writer has just replaced; the third follows a repair.
            for attempt in range(3):
                with self.store.reading():
                    if responder := self._refresh(in_memory=attempt == 2):
                        yield responder
                        return
                if attempt == 1:
                    with suppress(ChatbotError), self.editing(wait=False):
                        pass

    def _refresh(self, in_memory: bool) -> Responder | None:
        revision = self.store.value("SELECT revision FROM state")
        if self._current is None or self._current[0] != revision:
            encoder = self.encoder(self.store)
            index = open_index(self.store, encoder, self._index)
            if index is None and not in_memory:
                return None
            self._index = index or index_in_memory(self.store, encoder)
            self._current = revision, Responder(self.store, encoder, self._index)
        return self._current[1]

    @contextmanager
    def _writer(self, dry_run: bool) -> Iterator[Store]:
        if self.folder is None:
            with self._lock:
                yield self.store
        else:  # A connection of its own, so that this process's readers keep answering.
            with closing(
                Store(None if dry_run and not Store.exists(self.folder) else self.folder, create=True)
            ) as store:
                yield store

    def working_responder(self, store: Store) -> Responder:
        """A responder inside `editing`, on the state before any change made there."""
        encoder = self.encoder(store)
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
                    encoder = self.encoder(store)
                    old = edit.vectors_from or open_index(store, encoder, self._index)
                    index = update_index(store, encoder, old, self.progress, edit.erasing or bool(edit.vectors_from))
                self._index = index
            finally:
                with suppress(ChatbotError), store.locked(wait=edit.erasing):
                    drop_leftovers(store)
            if edit.erasing:
                store.scrub()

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
        sync.insert(store, entries, None)
        store.set("synonyms", synonyms)
        if caution:
            store.set("caution", caution)
        return Responder(store, encoder, update_index(store, encoder, vectors_from, whole=True))
