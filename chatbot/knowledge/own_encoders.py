"""Which encoder a bot uses, and the ones that it keeps in its own folder."""

import json
from collections.abc import Collection
from pathlib import Path

from chatbot.encoders import MANIFEST, SHIPPED, Encoder, encoder_of, load_encoder
from chatbot.errors import ChatbotError
from chatbot.files import delete, replacing
from chatbot.knowledge import history
from chatbot.knowledge.history import Row
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store

FOLDER = "encoders"
TUNING = "retrain:"  # How the summary of a change begins, if it tuned the encoder on the bot's text.


def _is_own(name: str) -> bool:
    return name.startswith(FOLDER + "/")


def _names_in_use(store: Store) -> list[str]:
    """Every encoder that `undo` could bring back, oldest first, and then the present one."""
    earlier = [change.before or BotSettings().encoder for change in history.changes_of_setting(store, "encoder")]
    return [*earlier, BotSettings.read(store).encoder]


class OwnEncoders:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._loaded: dict[str, Encoder] = {}

    def place(self, name: str) -> str:
        """What `load_encoder` takes to open it."""
        return str(self.folder.resolve() / FOLDER / Path(name).name) if self.folder and _is_own(name) else name

    def _load(self, name: str) -> Encoder:
        if name not in self._loaded:
            self._loaded[name] = load_encoder(self.place(name))
        return self._loaded[name]

    def current(self, store: Store) -> Encoder:
        return self._load(BotSettings.read(store).encoder)

    def _keep(self, encoder: Encoder, name: str | None) -> str:
        """Return the name to store. An encoder from a folder is copied in, so that the bot can be moved."""
        stored = name or ""
        if name is None or _is_own(name) or (name not in SHIPPED and Path(name).is_dir()):
            stored = f"{FOLDER}/{encoder.fingerprint}"
            if self.folder and not (self.folder / stored).exists():
                with replacing(self.folder / stored) as draft:
                    encoder.save(draft)
        self._loaded[stored] = encoder
        return stored

    def adopt(self, store: Store, encoder: Encoder, name: str | None) -> None:
        store.set("encoder", self._keep(encoder, name))

    def check_unchanged(self, store: Store, encoder: Encoder, name: str) -> None:
        """A bot that has answers keeps its encoder."""
        if store.has_answers() and self.current(store).fingerprint != encoder.fingerprint:
            raise ChatbotError(
                f"{store.name}: a load never changes a bot's encoder; use `chatbot retrain --encoder {name}`"
            )

    def _replace(self, store: Store, replacements: dict[str, str]) -> None:
        def revise(row: Row) -> Row:
            setting, value = row
            if setting == "encoder" and json.loads(value) in replacements:
                return setting, json.dumps(replacements[json.loads(value)])
            return row

        history.rewrite(store, "settings", revise)

    def undo_tuning(self, store: Store, answers: Collection[int]) -> bool:
        """Drop each encoder that was tuned on one of these answers. Return whether the present one was."""
        names, untuned = _names_in_use(store), dict[str, str]()
        for change, before, after in zip(history.changes_of_setting(store, "encoder"), names, names[1:], strict=False):
            if change.summary.startswith(TUNING) and any(number <= change.last_answer for number in answers):
                untuned[after] = untuned.get(before, before)
        self._replace(store, untuned)
        return names[-1] in untuned

    def erase_words(self, store: Store, words: Collection[str]) -> bool:
        """Take these words out of the word lists of the bot's own encoders. Return whether one had any."""
        replacements = {}
        for name in set(filter(_is_own, _names_in_use(store))) if words else ():
            if self.folder and not Path(self.place(name), MANIFEST).exists():
                continue  # A sentence-transformers model, whose word list is its maker's.
            encoder = self._load(name)
            if encoder.model and (model := encoder.model.without_words(words)):
                replacements[name] = self._keep(encoder_of(model), None)
        self._replace(store, replacements)
        return bool(replacements)

    def drop_unused(self, store: Store) -> None:
        """Call it inside `store.locked()`."""
        used = set(_names_in_use(store))
        for path in (self.folder / FOLDER).glob("*") if self.folder else ():
            if f"{FOLDER}/{path.name}" not in used:
                delete(path)
