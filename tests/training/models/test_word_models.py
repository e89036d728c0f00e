from collections import Counter

import numpy as np
import pytest

from chatbot.encoders import load_encoder
from chatbot.training.models.catalog import MODELS
from chatbot.training.run import train


@pytest.mark.parametrize("options", [{"window": 10, "negatives": 15}, {"sample": 0, "dim": 300}, {"window": 30}])
def test_a_tiny_vocabulary_does_not_diverge(tmp_path, options):
    (tmp_path / "tiny.txt").write_text("a b c d e f a a a a a a a a a a a a b\n" * 3000)
    model = train(MODELS["sgns"](words=True, epochs=3, **options), [tmp_path / "tiny.txt"], tmp_path / "model")
    assert 0.1 < np.abs(model.arrays["table"]).max() < 10


@pytest.mark.parametrize("mode", ["dm", "dbow"])
def test_paragraph_vectors_are_repeatable_and_follow_the_topic(tmp_path, mode):
    random = np.random.default_rng(0)
    lines = [" ".join(f"w{n}" for n in random.integers(30, size=12) + 30 * (at % 3)) for at in range(900)]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    train(
        MODELS["paragraph"](dim=16, words=True, mode=mode, sample=0, epochs=10),
        [tmp_path / "text.txt"],
        tmp_path / "model",
    )
    vectors = load_encoder(tmp_path / "model").encode(lines[:60])
    np.testing.assert_allclose(load_encoder(tmp_path / "model").encode(lines[7:8])[0], vectors[7], atol=1e-5)
    nearest = (vectors @ vectors.T - 2 * np.eye(60)).argmax(axis=1)
    assert Counter(nearest % 3 == np.arange(60) % 3)[True] >= 57
