import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from chatbot.training.models import glove_plus


def test_glove_plus_fills_only_a_rare_words_empty_cells():
    spelt = functional.normalize(torch.tensor([[1, 0], [1, 0.01], [0, 1.0]]))
    counts = sparse.csr_array(np.array([[0, 50, 100], [0, 0, 2], [7, 0, 0]], "f"))
    filled = glove_plus.filled(counts, glove_plus.structure_matrix(spelt, np.array([1, 2])))
    np.testing.assert_allclose(filled.toarray(), [[0, 50, 100], [0, 50 * 0.0354, 2], [7, 0, 0]], rtol=1e-3)
