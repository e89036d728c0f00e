"""Adapt a finished encoder to one bot. Torch is imported only once something is trained."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from chatbot.encoders.folder import Model
from chatbot.files import DATA
from chatbot.text.corpus import sentences
from chatbot.training.kinds import TUNABLE
from chatbot.training.models.distill_settings import DistillSettings
from chatbot.training.run import train

BACKGROUND_FILES = (DATA / "reference.txt", DATA / "corpus.txt")
BACKGROUND_WORDS = 12  # Of each line, so that it is about as long as a question.


def can_be_tuned(model: Model) -> bool:
    return model.kind in TUNABLE


def learns_from_raw_text(model: Model) -> bool:
    """A distilled encoder does not: an unsupervised objective would undo what its teacher taught."""
    return can_be_tuned(model) and model.training.get("model") != DistillSettings.name


def on_raw_text(model: Model, lines: Iterable[str], device: str) -> Model | None:
    """A copy with more unsupervised training. An empty line ends a document; the lines are not masked here.

    Raises ChatbotError if there is too little running text. Under `torchrun`, only the first process gets the model.
    """
    with tempfile.TemporaryDirectory() as folder:
        start, text, out = (Path(folder, name) for name in ("start", "logs.txt", "out"))
        model.write(start)
        text.write_bytes("\n".join(lines).encode())
        return train(TUNABLE[model.kind].unsupervised(start=str(start)), [text], out, device=device)


def tuned(model: Model, groups: Sequence[Sequence[str]], device: str) -> Model:
    """A copy in which the texts of each group, such as one answer's phrasings, lie together."""
    from chatbot.training.models.finetune import finetune

    background = [" ".join(line.split()[:BACKGROUND_WORDS]) for line in sentences(BACKGROUND_FILES) if line]
    return finetune(model, groups, background, device)
