import numpy as np
import pytest
import torch

from chatbot.encoders import pair_network
from chatbot.encoders.folder import Model
from chatbot.encoders.pair_judge import PairJudge
from chatbot.encoders.pair_network import MOST_WORDS, NO_SENSE, PairReader, Sentences
from chatbot.text.tokenizers import Words
from chatbot.training.models.verifier import PairNetwork

ASKED = "how do i close my account".split()
STORED = [
    "how can i shut my account".split(),
    ["zzyzx"],
    "is there a fee when i open a second account for my small business abroad".split(),
]


@pytest.fixture
def judge():
    """With random weights throughout: padding would slip past a bias or an unknown word's row that is zero."""
    torch.manual_seed(0)
    random, words = np.random.default_rng(0), Words.of(list(dict.fromkeys(["<unknown>", *ASKED, "shut", "open"])))
    table = random.normal(0, 0.3, (len(words), 8)).astype(np.float32)
    layers = PairNetwork(table, sparse=False).layers
    arrays = {name: (start + 0.1 * torch.randn_like(start)).detach().numpy() for name, start in layers.items()}
    arrays |= {name: random.integers(5, size=(len(words), 2)) for name in ("senses", "opposites")}
    return PairJudge(Model(pair_network.KIND, words, {"table": table, **arrays}, lexical_weight=0.0))


def test_numpy_and_torch_give_the_same_outputs(judge):
    sentences = judge.reader.read([ASKED] * len(STORED), STORED)
    layers = {name: torch.tensor(array) for name, array in judge.layers.items()}
    rows = torch.tensor(judge.model.rows("table", sentences.ids))
    outputs = pair_network.judge(torch, layers, rows, Sentences(*map(torch.tensor, sentences)))
    np.testing.assert_allclose(outputs.numpy(), judge.judge(ASKED, STORED), atol=1e-4)


@pytest.mark.parametrize("asked", [ASKED, ["zzyzx"]])
def test_padding_does_not_change_a_pairs_result(judge, asked):
    alone = [judge.judge(asked, [stored])[0] for stored in STORED]
    np.testing.assert_allclose(judge.judge(asked, STORED), alone, atol=1e-4)


def test_only_the_end_of_a_long_question_counts(judge):
    end = (ASKED * MOST_WORDS)[-MOST_WORDS:]
    assert judge.judge(["parcel", "lost", *end], STORED) == judge.judge(end, STORED)


def test_the_reader_marks_stems_synonyms_and_opposites():
    rows = {"close": 1, "shut": 2, "open": 3}
    senses, opposites = np.array([[NO_SENSE], [1], [1], [2]]), np.array([[NO_SENSE], [2], [2], [1]])
    sentences = PairReader(rows, senses, opposites).read([["close", "zebra"]], [["closing", "shut", "open", "yak"]])
    close, zebra = sentences.relations[0, :2].tolist()
    assert close == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert not np.any(zebra)
