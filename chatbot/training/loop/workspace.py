"""The folder beside the output that holds the prepared data and the last checkpoint until the model is written."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from chatbot.encoders.folder import Arrays, write_arrays
from chatbot.errors import ChatbotError
from chatbot.files import delete, replacing
from chatbot.training.options import ModelSettings


class RunRecord(NamedTuple):
    """What must be the same for a run to be resumed."""

    settings: ModelSettings
    files: list[Path]
    processes: int

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.settings.name,
            **vars(self.settings),
            "corpus": [[file.name, file.stat().st_size] for file in self.files],
            "nproc_per_node": self.processes,
        }

    def change_since(self, stopped: dict[str, Any]) -> str | None:
        """The first difference from a stopped run's record, in words."""
        now = self.to_json()
        compared = [("the model", stopped["model"], now["model"])]
        for setting in self.settings.declared():
            before = stopped.get(setting.name)
            compared.append((setting.option.flag, setting.default if before is None else before, now[setting.name]))
        compared.append(("--nproc-per-node", stopped["nproc_per_node"], self.processes))
        for title, before, after in compared:
            if before != after:
                return f"{title} was {_shown(before)}, and is now {_shown(after)}"
        return None if stopped["corpus"] == now["corpus"] else "the corpus has changed"


def _shown(value: Any) -> str:
    return "unset" if value is None or value is False else str(value)


class Workspace:
    def __init__(self, out: Path, node: int = 0) -> None:
        out = out.resolve()
        # Machines may share a disk, and each prepares the data for itself.
        suffix = f".{node}.training" if node else ".training"
        self.folder = out.with_name(out.name + suffix)
        self.record = self.folder / "run.json"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.labels = self.folder / "labels"

    def check(self, run: RunRecord, resume: bool, force: bool) -> None:
        """Refuse to resume another run, or to discard one unasked."""
        if not resume:
            if self.checkpoint.exists() and not force:
                raise ChatbotError(f"{self.folder}: an unfinished run; add --resume to go on or --force to start over")
        elif not self.folder.exists():
            raise ChatbotError(f"{self.folder}: there is no unfinished run to resume")
        elif self.record.exists() and (change := run.change_since(json.loads(self.record.read_bytes()))):
            raise ChatbotError(f"--resume needs the settings of the stopped run: {change}")

    def open(self, run: RunRecord, resume: bool) -> None:
        """Unless there is a run to resume, clear the folder for a new one."""
        if resume and self.record.exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in self.folder.iterdir():
            # The teacher's labels are keyed by their text, so they stay good whatever else changes.
            if stale != self.labels:
                delete(stale)
        with replacing(self.record) as draft:
            draft.write_text(json.dumps(run.to_json()))

    def holds_work(self) -> bool:
        """Whether it is worth keeping after an error."""
        return self.checkpoint.exists() or self.labels.exists()

    def save(self, state: Arrays, position: dict[str, Any]) -> None:
        with replacing(self.checkpoint) as draft:
            write_arrays(draft, {**state, "position": np.frombuffer(json.dumps(position).encode(), np.uint8)})

    def load(self) -> tuple[Arrays, dict[str, Any]]:
        try:
            state = safetensors.numpy.load_file(self.checkpoint)
        except safetensors.SafetensorError:
            raise ChatbotError(f"{self.checkpoint}: damaged checkpoint; use --force to start over") from None
        position = json.loads(state.pop("position").tobytes())
        return state, position
