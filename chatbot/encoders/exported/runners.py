"""Run a converted transformer with ONNX Runtime."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from chatbot.encoders.geometry import unit
from chatbot.errors import ChatbotError

GRAPH, TOKENIZER, INPUT = "model.onnx", "tokenizer.json", "ids"
CHECK = "check.json"  # A sample, with the original's output for it.
MOST_ERROR = 0.1  # Of an output's length. For a vector, that is a cosine of 0.995.
MOST_TOKENS = 128
TOKENS_PER_RUN = 1024
MOST_THREADS = 4  # One question's matrices are too small to share among more.
FATAL_ONLY = 4  # ONNX Runtime's log level. Errors reach us as exceptions.

Pair = tuple[str, str]


class Entailment(NamedTuple):
    """The chance of each relation between a premise and a hypothesis."""

    entailment: float
    neutral: float
    contradiction: float


def _threads() -> int:
    """ONNX Runtime would count the machine's cores, not those that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


class Runner:
    """A graph from token ids to one row of numbers for each text, or for each pair of texts."""

    reads_pairs: ClassVar[bool]

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = _threads(), FATAL_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.check(**json.loads((folder / CHECK).read_bytes()))  # Damaged weights load without complaint.

    def check(self, samples: Sequence[str] | Sequence[Pair], expected: Sequence[Sequence[float]]) -> None:
        errors = np.linalg.norm(self.outputs(samples) - expected, axis=1) / np.linalg.norm(expected, axis=1)
        if not (errors <= MOST_ERROR).all():
            raise ChatbotError("the converted model does not agree with the original")

    def outputs(self, texts: Sequence[str] | Sequence[Pair]) -> np.ndarray:
        """Texts of one length run together. With no padding, a text's row does not depend on the others."""
        encode = self.tokenizer.encode
        tokens = [(encode(text) if isinstance(text, str) else encode(*text)).ids for text in texts]
        lengths, rows = np.array([len(ids) for ids in tokens]), dict[int, np.ndarray]()
        for length in set(lengths.tolist()):
            places, size = np.flatnonzero(lengths == length).tolist(), TOKENS_PER_RUN // length
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                (found,) = self.session.run(None, {INPUT: np.array([tokens[at] for at in batch], np.int64)})
                rows.update(zip(batch, found, strict=True))
        return np.array([rows[at] for at in range(len(tokens))])


class SentenceRunner(Runner):
    reads_pairs = False

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return unit(self.outputs(texts))


class EntailmentRunner(Runner):
    reads_pairs = True

    def relations(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """Each pair is a premise and a hypothesis."""
        return [Entailment(*row) for row in self.outputs(pairs).tolist()]
