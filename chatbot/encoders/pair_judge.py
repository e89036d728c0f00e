"""The shipped verifier: does one English question ask what another does? It needs no encoder."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from chatbot.encoders import pair_network
from chatbot.encoders.folder import Model, read_model
from chatbot.encoders.pair_network import Judgement, PairReader
from chatbot.files import PRETRAINED

FOLDER = PRETRAINED / "verifier"
NOT_LAYERS = ("table", "table_scale", "senses", "opposites")


class PairJudge:
    def __init__(self, model: Model) -> None:
        self.model = model
        rows = {word: row for row, word in enumerate(model.tokenizer.vocabulary)}
        self.reader = PairReader(rows, model.arrays["senses"], model.arrays["opposites"])
        self.layers = {name: a.astype(np.float32) for name, a in model.arrays.items() if name not in NOT_LAYERS}

    def judge(self, asked: Sequence[str], stored: Sequence[Sequence[str]]) -> list[Judgement]:
        """One question against each of several, all as cleaned words."""
        sentences = self.reader.read([asked] * len(stored), stored)
        outputs = pair_network.judge(np, self.layers, self.model.rows("table", sentences.ids), sentences)
        return list(map(Judgement._make, outputs.tolist()))


@cache
def shipped_judge() -> PairJudge:
    return PairJudge(read_model(FOLDER))
