from dataclasses import replace

import numpy as np
import pytest
from conftest import python

from chatbot import ChatbotError
from chatbot.encoders import encoder_of
from chatbot.encoders.folder import read_model
from chatbot.files import PRETRAINED
from chatbot.training import tuning
from chatbot.training.models.catalog import MODELS
from chatbot.training.models.shared.sentence_networks import folded_table
from chatbot.training.run import train


@pytest.fixture
def own(corpus, tmp_path):
    return train(MODELS["sgns"](dim=16, epochs=2, words=True, min_count=1), [corpus], tmp_path / "own")


def test_it_imports_without_torch():
    done = python("import sys; sys.modules.update(torch=None, numba=None, scipy=None); import chatbot.training.tuning")
    assert done.returncode == 0, done.stderr


def test_which_models_can_be_tuned_and_learn_from_raw_text(own):
    models = [own, read_model(PRETRAINED / "skipthought"), replace(own, kind="paragraph")]
    assert [tuning.can_be_tuned(model) for model in models] == [True, True, False]
    assert [tuning.learns_from_raw_text(model) for model in models] == [True, False, False]


def test_raw_text_adds_its_words_and_too_little_is_refused(own):
    grown = tuning.on_raw_text(own, ["the zorblax was in the house"] * 50, "cpu")
    assert "zorblax" in grown.tokenizer.ids and "zorblax" not in own.tokenizer.ids
    with pytest.raises(ChatbotError, match="too small"):
        tuning.on_raw_text(own, ["the house"], "cpu")


def test_tuning_draws_each_group_together(own):
    groups = [["house", "evening", "young"], ["mother", "dance", "fortune"]]

    def margin(model):
        one, other = map(encoder_of(model).encode, groups)
        return (one @ one.T).mean() - (one @ other.T).mean()

    assert margin(tuning.tuned(own, groups, "cpu")) > margin(own) + 0.05


def test_folding_keeps_each_words_weight_and_leaves_the_model_alone(own):
    before = own.arrays["table"].copy()
    weighted = before * own.arrays["weight"][:, None]
    folded = folded_table(own)
    assert np.corrcoef(np.diff(folded, axis=0).ravel(), np.diff(weighted, axis=0).ravel())[0, 1] == pytest.approx(1)
    np.testing.assert_allclose(np.average(folded, axis=0, weights=own.arrays["counts"]), 0, atol=1e-6)
    np.testing.assert_array_equal(own.arrays["table"], before)
