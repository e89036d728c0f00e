import numpy as np

from chatbot.training.data import volumes
from chatbot.training.data.running_text import write_token_file
from chatbot.training.data.sampling import Sampling
from chatbot.training.kernels.tables.cpu import subsample
from chatbot.training.models.catalog import MODELS


def test_tokenising_by_volumes_equals_tokenising_each_sentence(tmp_path, monkeypatch, corpus):
    monkeypatch.setattr(volumes, "CHARACTERS_PER_READ", 2000)
    monkeypatch.setattr(volumes, "CHARACTERS_PER_VOLUME", 3000)
    lines = corpus.read_text().split("\n")
    tokenizer = write_token_file(lines, tmp_path / "tokens", MODELS["sgns"]())
    expected = [
        token for line, ids in zip(lines, tokenizer.encode(lines), strict=True) for token in [*ids, -1 if line else -2]
    ]
    assert np.fromfile(tmp_path / "tokens", np.int32).tolist() == expected


def test_subsampling_and_noise_follow_word2vec():
    counts = np.array([500_000, 10_000, *[10] * 2000])
    sampling, share = Sampling(counts, 1e-3, np.random.default_rng(0)), counts / counts.sum()
    ids, _ = subsample(np.repeat(np.arange(len(counts), dtype=np.int32), counts), sampling.keep, 1)
    expected = np.minimum((np.sqrt(share / 1e-3) + 1) * 1e-3 / share, 1)
    np.testing.assert_allclose(np.bincount(ids) / counts, expected, rtol=0.05)
    np.testing.assert_allclose(
        (np.bincount(sampling.noise) / len(sampling.noise))[:2], (counts**0.75 / (counts**0.75).sum())[:2], rtol=0.01
    )
