"""Builds the shipped encoders: SGNS, then skip-thought, then distillation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from chatbot.encoders import MANIFEST, SHIPPED
from chatbot.encoders.folder import read_model
from chatbot.errors import ChatbotError
from chatbot.files import replacing
from chatbot.text.corpus import sentences
from chatbot.training.data.teacher_labels import CHUNK
from chatbot.training.loop.workspace import Workspace
from chatbot.training.models.distill_settings import TEACHER, DistillSettings
from chatbot.training.models.sgns_settings import SkipGramSettings
from chatbot.training.models.skipthought_settings import SkipThoughtSettings
from chatbot.training.options import ModelSettings
from chatbot.training.recipe import selection
from chatbot.training.recipe.word_list import english_words
from chatbot.training.run import train

# Only text whose licence allows shipping the weights.
SOURCES = {
    "titles": ("questions-stackexchange-1.txt", "questions-stackexchange-2.txt"),
    "questions": ("questions-wiki.txt",),
    "turns": (
        "dialogues-sgd.jsonl",
        "dialogues-star.jsonl",
        "dialogues-taskmaster.jsonl",
        "dialogues-topicalchat.jsonl",
    ),
    "prose": ("wiki-en-1.txt", "wiki-en-2.txt", "wiki-en-3.txt"),
}


@dataclass(frozen=True)
class Recipe:
    labelled: int  # Sentences that the teacher labels.
    running_text: int  # Lines for the skip-thought stage.
    gru_epochs: int
    table_epochs: int = 3
    dim: int = 256
    pieces: int = 24_000
    table_pairs: int = 32_768


RECIPES = {
    "cpu": Recipe(labelled=48 * CHUNK, running_text=100_000, gru_epochs=10),
    "gpu": Recipe(labelled=130 * CHUNK, running_text=2_000_000, gru_epochs=16),
    "trial": Recipe(labelled=600, running_text=400, gru_epochs=1, table_epochs=1, dim=32, pieces=600, table_pairs=64),
}


def _find(folder: Path, name: str) -> Path:
    for path in sorted(folder.glob(name + "*")):
        return path
    raise ChatbotError(f"{folder}: has no {name}, compressed or not; the model card says where to get it")


def _lines(files: Sequence[Path]) -> list[str]:
    return [" ".join(line.split()) for line in sentences(files) if line]


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as draft:
        draft.write_bytes("\n".join(lines).encode())


def build(text: Path, work: Path, out: Path, recipe: Recipe, device: str = "auto", teacher: str = TEACHER) -> None:
    """Every stage leaves its model in `work`. Run it again after a stop, and it goes on."""
    files = {source: [_find(text, name) for name in names] for source, names in SOURCES.items()}
    chosen = work / "chosen.txt"
    if not chosen.exists():
        ranked = selection.choose(**{source: _lines(paths) for source, paths in files.items()})
        _write_lines(chosen, ranked[: recipe.labelled])
    running = work / "running.txt"
    if not running.exists():
        halves = (islice(sentences(files[source][::-1]), recipe.running_text // 2) for source in ("turns", "prose"))
        _write_lines(running, (line for half in halves for line in half))

    def stage(name: str, settings: ModelSettings, corpus: Sequence[Path]) -> str:
        if not (work / name / MANIFEST).exists():
            resume = Workspace(work / name).folder.exists()
            train(settings, corpus, work / name, device=device, resume=resume, labels=work / "labels")
        return str(work / name)

    mixed = [*files["titles"], *files["questions"], *files["turns"], files["prose"][0]]
    table = stage("1-sgns", SkipGramSettings(dim=recipe.dim, epochs=5, pieces=recipe.pieces, public=True), mixed)
    gru = stage("2-skipthought", SkipThoughtSettings(start=table, epochs=1), [running])
    students = {
        "sgns": DistillSettings(start=table, teacher=teacher, epochs=recipe.table_epochs, pairs=recipe.table_pairs),
        "skipthought": DistillSettings(start=gru, teacher=teacher, epochs=recipe.gru_epochs, pairs=0),
    }
    for name in sorted(SHIPPED):
        model = read_model(Path(stage(f"3-{name}", students[name], [chosen])))
        with replacing(out / name) as draft:
            model.quantized().write(draft)
    _write_lines(out / "english.txt", english_words(sentences([*files["prose"], *files["turns"], files["titles"][0]])))
