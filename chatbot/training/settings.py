"""What decides the result of a training run."""

import math
from dataclasses import dataclass

from chatbot.errors import ChatbotError

RANGES = {
    "dim": (2, 4096),
    "window": (1, 50),
    "negatives": (1, 100),
    "epochs": (1, 10_000),
    "min_count": (1, math.inf),
    "sample": (0, 1),
    "lr": (1e-9, math.inf),
    "pieces": (300, 1_000_000),
    "hidden": (2, 4096),
    "pairs": (0, 10_000_000),
    "seed": (0, 2**32 - 1),
    "decay": (0, 10),
}
CHOICES = {
    "student": ("skipthought", "sgns"),
    "loss": ("negative", "hierarchical"),
    "matrix": ("document", "window"),
    "mode": ("dbow", "dm"),
}
ONLY_FOR = {
    "teacher": ("distill",),
    "student": ("distill",),
    "pairs": ("distill", "skipthought"),
    "hidden": ("skipthought", "distill", "nplm"),
    "loss": ("sgns", "cbow"),
    "matrix": ("lsa",),
    "mode": ("paragraph",),
    "direct": ("nplm",),
    "decay": ("nplm",),
}


@dataclass(frozen=True)
class Settings:
    """None leaves a value to the model, which picks it from the size of the corpus."""

    model: str
    dim: int | None = None
    window: int = 5
    negatives: int = 5
    epochs: int | None = None
    min_count: int = 5
    sample: float = 1e-4
    lr: float | None = None
    words: bool = False
    pieces: int | None = None
    hidden: int | None = None
    seed: int = 0
    start: str | None = None
    teacher: str | None = None
    student: str | None = None
    pairs: int | None = None
    phrases: bool = False
    loss: str | None = None
    matrix: str | None = None
    mode: str | None = None
    direct: bool = False
    decay: float | None = None
    public: bool = False

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                allowed = f"at least {low:g}" if high == math.inf else f"from {low:,} to {high:,}"
                raise ChatbotError(f"{flag(name)} must be {allowed}, not {value}")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise ChatbotError(f"{flag(name)} must be {' or '.join(choices)}, not {getattr(self, name)!r}")
        for name, models in ONLY_FOR.items():
            if getattr(self, name) and self.model not in models:
                raise ChatbotError(f"{flag(name)} is for {', '.join(models)}; not {self.model}")


def flag(name: str) -> str:
    return {"start": "--from", "model": "the model", "corpus": "the corpus"}.get(name, "--" + name.replace("_", "-"))
