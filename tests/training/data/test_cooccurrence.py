import numpy as np

from chatbot.training.data import cooccurrence
from chatbot.training.models.catalog import MODELS
from chatbot.training.run import train


def test_cooccurrence_is_weighted_by_distance_within_a_sentence():
    random = np.random.default_rng(0)
    tokens, expected = random.integers(-1, 6, 300, np.int32), np.zeros((6, 6))
    for at in range(300):
        for other in range(max(0, at - 3), at):
            if (tokens[other : at + 1] >= 0).all():
                expected[tokens[at], tokens[other]] += 1 / (at - other)
    np.testing.assert_allclose(cooccurrence.count_pairs(tokens, 6, 3).toarray(), expected + expected.T, rtol=1e-5)


def test_counting_in_shards_gives_the_same_decomposition(corpus, tmp_path, monkeypatch):
    settings = MODELS["lsa"](dim=4, words=True, matrix="window", epochs=8)
    whole = train(settings, [corpus], tmp_path / "whole").arrays["table"]
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_READ", 5000)
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_SHARD", 20_000)
    np.testing.assert_allclose(
        np.abs(train(settings, [corpus], tmp_path / "parts").arrays["table"]), np.abs(whole), atol=1e-2
    )
