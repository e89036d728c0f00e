from itertools import product

import pytest

from chatbot import ChatbotError
from chatbot.encoders.pair_judge import PairJudge
from chatbot.training.data.labelled_pairs import LabelledPair, write_pairs
from chatbot.training.models.verifier_settings import VerifierSettings
from chatbot.training.run import train

MEANINGS = {"open": "start", "begin": "start", "close": "stop", "end": "stop"}
TAUGHT = "account order ticket plan card loan claim policy booking trial lease course".split()
UNTAUGHT = "contract"


def request(verb, thing):
    return f"how do i {verb} my {thing}"


@pytest.fixture
def files(tmp_path):
    pairs = []
    for one, other, thing in product(MEANINGS, MEANINGS, TAUGHT):
        same = float(MEANINGS[one] == MEANINGS[other])
        pairs.append(LabelledPair(request(one, thing), request(other, thing), same, same, contradicts=1 - same))
    write_pairs(pairs * 4, tmp_path / "pairs.tsv")
    (tmp_path / "senses.json").write_text("{}")
    return [tmp_path / "pairs.tsv", tmp_path / "senses.json"]


def test_a_tiny_verifier_learns_which_verbs_agree(files, tmp_path):
    model = train(VerifierSettings(start="sgns", dim=16, words=400, epochs=20), files, tmp_path / "out", device="cpu")
    judge = PairJudge(model.quantized())
    for one, other in product(MEANINGS, MEANINGS):
        (found,) = judge.judge(request(one, UNTAUGHT).split(), [request(other, UNTAUGHT).split()])
        same = MEANINGS[one] == MEANINGS[other]
        assert (found.entails > 0, found.entailed > 0, found.contradicts < 0) == (same, same, same), (one, other)


def test_the_verifier_needs_an_encoder_to_start_from(files, tmp_path):
    with pytest.raises(ChatbotError, match="needs an encoder"):
        train(VerifierSettings(), files, tmp_path / "out", device="cpu")
