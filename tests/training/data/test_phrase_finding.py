import numpy as np

from chatbot.encoders.folder import read_model
from chatbot.text.phrases import Joins, pair_keys
from chatbot.training.models.catalog import MODELS
from chatbot.training.run import train


def test_phrases_join_from_the_left_without_overlap():
    joins = Joins(pair_keys(np.array([1, 1]), np.array([1, 2])), np.array([8, 9]))
    assert joins.apply(np.array([1, 1, 1, 2, 1, -1, 2, 1, 1, 2])).tolist() == [8, 9, 1, -1, 2, 8, 2]


def test_phrases_are_found_in_passes_and_applied_when_encoding(tmp_path):
    random = np.random.default_rng(0)
    lines = [
        " ".join(f"w{n}" for n in random.integers(300, size=20)) + " new york city" * (at % 50 == 0)
        for at in range(2000)
    ]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    train(MODELS["cbow"](dim=8, phrases=True, epochs=1), [tmp_path / "text.txt"], tmp_path / "model")
    model = read_model(tmp_path / "model")
    (ids,) = model.tokenizer.encode(["w1 New York City"])
    assert [model.tokenizer.vocabulary[token] for token in ids] == ["w1", "new_york_city"]
    assert model.arrays["counts"][ids[1]] == 40
