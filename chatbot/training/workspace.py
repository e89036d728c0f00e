"""The folder beside the output that holds the tokenised corpus and the last checkpoint until the model is written."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from chatbot.encoders.folder import TOKENIZERS, Arrays, write_arrays
from chatbot.errors import ChatbotError
from chatbot.files import delete, replacing
from chatbot.text.privacy.training_text import training_sentences
from chatbot.text.tokenizers import Tokenizer
from chatbot.training.settings import Settings, flag
from chatbot.training.tokenizing import TooLittleText, tokenize
from chatbot.training.tokens import TokenFile


class Workspace:
    def __init__(self, out: Path, node: int) -> None:
        out = out.resolve()
        self.folder = out.with_name(f"{out.name}{f'.{node}' if node else ''}.training")
        self.record, self.tokens = self.folder / "run.json", self.folder / "tokens.int32"
        self.checkpoint = self.folder / "checkpoint.safetensors"

    def check(self, run: dict[str, Any], resume: bool, force: bool) -> None:
        """Refuse to resume another run, or to discard one unasked."""
        if not resume:
            if self.checkpoint.exists() and not force:
                raise ChatbotError(f"{self.folder}: an unfinished run; add --resume to go on or --force to start over")
            return
        if not self.record.exists():
            if not self.folder.exists():
                raise ChatbotError(f"{self.folder}: there is no unfinished run to resume")
            return
        for name, before in json.loads(self.record.read_bytes()).items():
            if run.get(name) != before:
                change = (
                    "has changed"
                    if name == "corpus"
                    else f"was {'unset' if before is None else before}, and is now {run.get(name) or 'unset'}"
                )
                raise ChatbotError(f"--resume needs the settings of the stopped run: {flag(name)} {change}")

    def prepare(self, run: dict[str, Any], files: list[Path], settings: Settings, inherited: Tokenizer | None) -> None:
        # The teacher's labels are keyed by their text, so they stay good whatever else changes.
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in self.folder.iterdir():
            if stale.name != "labels":
                delete(stale)
        try:
            tokenizer = tokenize(training_sentences(files, settings.public), self.tokens, settings, inherited)
        except TooLittleText as error:
            raise ChatbotError(f"{', '.join(map(str, files[:3])) or 'no text files'}: {error}") from None
        (self.folder / tokenizer.file_name).write_bytes(tokenizer.data)
        with replacing(self.record) as draft:
            draft.write_text(json.dumps(run))

    def corpus(self) -> TokenFile:
        name = next(name for name in TOKENIZERS if (self.folder / name).exists())
        return TokenFile(self.tokens, TOKENIZERS[name]((self.folder / name).read_bytes()))

    def save(self, state: Arrays, position: dict[str, Any]) -> None:
        with replacing(self.checkpoint) as draft:
            write_arrays(draft, {**state, "position": np.frombuffer(json.dumps(position).encode(), np.uint8)})

    def load(self) -> tuple[Arrays, dict[str, Any]]:
        try:
            state = safetensors.numpy.load_file(self.checkpoint)
        except safetensors.SafetensorError:
            raise ChatbotError(f"{self.checkpoint}: damaged checkpoint; use --force to start over") from None
        return state, json.loads(state.pop("position").tobytes())


def describe_run(settings: Settings, files: list[Path], processes: int) -> dict[str, Any]:
    corpus = [[file.name, file.stat().st_size] for file in files]
    return {**asdict(settings), "corpus": corpus, "nproc_per_node": processes}
