import numpy as np
import pytest
from scipy import sparse

from chatbot.training.models.catalog import MODELS
from chatbot.training.models.lsa import MATRICES, multiply_in_torch
from chatbot.training.run import train


@pytest.mark.parametrize("matrix", ["document", "window"])
def test_lsa_finds_the_singular_values(corpus, tmp_path, monkeypatch, matrix):
    parts = {}
    real = MATRICES[matrix].read_part
    monkeypatch.setattr(MATRICES[matrix], "read_part", lambda self, at: parts.setdefault(at, real(self, at)))
    table = train(MODELS["lsa"](dim=5, words=True, matrix=matrix, epochs=12), [corpus], tmp_path / "model").arrays[
        "table"
    ]
    expected = np.linalg.svd(sparse.vstack(list(parts.values())).toarray(), compute_uv=False)[:5]
    np.testing.assert_allclose((table**2).sum(axis=0), expected, rtol=0.01)


def test_lsas_gpu_product_equals_scipys():
    random = np.random.default_rng(0)
    part, basis = sparse.csr_array(random.random((5, 7), "f").round()), random.random((7, 3), "f")
    np.testing.assert_allclose(multiply_in_torch(part, basis, "cpu"), part.T @ (part @ basis), rtol=1e-5)
