"""A model that reads no running text and saves no sentence encoder needs nothing but its settings and its trainer."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

from chatbot.encoders.folder import Model, read_model
from chatbot.text.tokenizers import Words
from chatbot.training.loop.trainer import Trainer
from chatbot.training.models.catalog import MODELS
from chatbot.training.options import ModelSettings, Option


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(ModelSettings):
    """A score for each word."""

    name = "scores"
    data_help = "A word and its score a line."
    unit = "rows"
    usage = "look in {out}"

    pace: Annotated[float, Option("How far a step goes.", 0, 1)] = 0.1

    def trainer(self, job):
        return Scores(self, job)


class Scores(Trainer):
    def __init__(self, settings, job):
        rows = dict(line.split("\t") for line in job.files[0].read_text().splitlines())
        self.cluster = job.cluster
        self.epochs = settings.epochs or 20
        self.epoch_size = len(rows)
        self.pace = settings.pace
        self.words = Words.of(rows)
        self.wanted = np.array(list(rows.values()), float)
        self.scores = np.zeros(len(rows))

    def batches(self, epoch):
        yield self.wanted, 1

    def step(self, batch, start, end):
        self.scores += self.pace * (batch - self.scores)
        return float(np.abs(batch - self.scores).mean())

    def state(self):
        return {"scores": self.scores}

    def restore(self, state):
        self.scores = state["scores"]

    def export(self):
        return Model("scores", self.words, self.state(), 0)


def test_a_trainer_opens_its_own_data_and_saves_what_it_likes(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "scores", ScoreSettings)
    (tmp_path / "scores.tsv").write_text("good\t1\nbad\t-1\n")
    told = cli("train", "scores", "scores.tsv", "--pace", 0.5, "--out", "model").err
    assert "2 rows × 20" in told and "look in model" in told
    model = read_model(tmp_path / "model")
    assert model.arrays["scores"] == pytest.approx([1, -1], abs=1e-4)
    assert model.training["pace"] == 0.5
