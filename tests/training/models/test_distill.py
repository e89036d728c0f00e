import numpy as np
import pytest

from chatbot.encoders import load_encoder
from chatbot.encoders.folder import read_model
from chatbot.encoders.geometry import unit


@pytest.mark.parametrize("student", ["sgns", "skipthought"])
def test_a_student_learns_its_teachers_similarities(cli, corpus, teacher, tmp_path, student):
    cli(
        "train",
        "distill",
        corpus,
        "--teacher",
        teacher,
        "--student",
        student,
        "--dim",
        32,
        "--epochs",
        8,
        "--out",
        "model",
    )
    lines = [line for line in corpus.read_text().split("\n") if line][100:200]
    ours, theirs = load_encoder(tmp_path / "model").encode(lines), load_encoder(teacher).network.encode(lines)
    theirs = unit(theirs - theirs.mean(axis=0))
    pairs = np.triu_indices(100, 1)
    assert np.corrcoef((ours @ ours.T)[pairs], (theirs @ theirs.T)[pairs])[0, 1] > 0.5


def test_width_sizes_the_layer_above_the_gru_which_can_only_grow(cli, refused, corpus, teacher, tmp_path):
    distill = ("train", "distill", corpus, "--teacher", teacher, "--epochs", 1)
    cli(*distill, "--dim", 16, "--width", 24, "--out", "narrow")
    cli(*distill, "--from", "narrow", "--width", 40, "--lr", 1e-6, "--out", "wide")
    folders = tmp_path / "narrow", tmp_path / "wide"
    assert [len(read_model(folder).arrays["widen.weight"]) for folder in folders] == [24, 40]
    # At so low a rate, the wider model is still what it inherited.
    narrow, wide = (load_encoder(folder).encode(["where is my order", "it is a truth"]) for folder in folders)
    np.testing.assert_allclose(wide, narrow, atol=1e-3)
    assert "can only grow" in refused(*distill, "--from", "wide", "--width", 24, "--out", "other")


@pytest.mark.parametrize("table", [("--student", "sgns"), ("--from", "sgns")])
def test_width_is_refused_for_a_plain_table(refused, corpus, teacher, table):
    line = refused("train", "distill", corpus, "--teacher", teacher, *table, "--width", 24, "--out", "model")
    assert "--width" in line and "does not apply" in line
