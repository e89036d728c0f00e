"""Builds the shipped encoders: SGNS, then skip-thought, then distillation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from chatbot.encoders import MANIFEST, SHIPPED
from chatbot.encoders.folder import read_model
from chatbot.errors import ChatbotError
from chatbot.files import replacing
from chatbot.text.corpus import sentences
from chatbot.training import selection
from chatbot.training.distill import TEACHER
from chatbot.training.run import train
from chatbot.training.settings import Settings
from chatbot.training.teacher import CHUNK
from chatbot.training.workspace import Workspace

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
ENGLISH_WORDS = 45_000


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
    "trial": Recipe(600, 400, gru_epochs=1, table_epochs=1, dim=32, pieces=600, table_pairs=64),
}


def english_words(text: Iterable[str]) -> list[str]:
    """The commonest words first. Names, which have a capital even in mid-sentence, keep it."""
    spellings, word = Counter[str](), re.compile(r"(?<![.!?] )\b[A-Za-z]+(?:'[a-z]+)?\b")
    first = Counter[str]()
    for sentence in text:
        found = word.findall(sentence)
        first.update(found[:1])
        spellings.update(found[1:])
    inside, counts = Counter[str](), Counter[str]()
    for totals, source in ((inside, spellings), (counts, spellings + first)):
        for spelling, number in source.items():
            totals[spelling.lower()] += number
    return [
        w.capitalize() if spellings[w] < 0.15 * inside[w] and w.partition("'")[0] != "i" else w
        for w, _ in counts.most_common(ENGLISH_WORDS)
    ]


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
    files = {kind: [_find(text, name) for name in names] for kind, names in SOURCES.items()}
    chosen, running, labels = work / "chosen.txt", work / "running.txt", work / "labels"
    if not chosen.exists():
        _write_lines(chosen, selection.choose(*map(_lines, files.values()))[: recipe.labelled])
    if not running.exists():
        halves = (islice(sentences(files[kind][::-1]), recipe.running_text // 2) for kind in ("turns", "prose"))
        _write_lines(running, (line for half in halves for line in half))

    def stage(name: str, settings: Settings, corpus: Sequence[Path]) -> str:
        if not (work / name / MANIFEST).exists():
            resume = Workspace(work / name, 0).folder.exists()
            train(settings, corpus, work / name, device=device, resume=resume, labels=labels)
        return str(work / name)

    mixed = [*files["titles"], *files["questions"], *files["turns"], files["prose"][0]]
    table = stage("1-sgns", Settings("sgns", dim=recipe.dim, epochs=5, pieces=recipe.pieces, public=True), mixed)
    gru = stage("2-skipthought", Settings("skipthought", start=table, epochs=1), [running])
    students = {
        "sgns": Settings("distill", start=table, teacher=teacher, epochs=recipe.table_epochs, pairs=recipe.table_pairs),
        "skipthought": Settings("distill", start=gru, teacher=teacher, epochs=recipe.gru_epochs, pairs=0),
    }
    for name in sorted(SHIPPED):
        model = read_model(Path(stage(f"3-{name}", students[name], [chosen])))
        with replacing(out / name) as draft:
            model.quantized().write(draft)
    _write_lines(out / "english.txt", english_words(sentences([*files["prose"], *files["turns"], files["titles"][0]])))
