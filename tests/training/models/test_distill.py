import numpy as np
import pytest

from chatbot.encoders import load_encoder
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
    ours, theirs = load_encoder(tmp_path / "model").encode(lines), load_encoder(teacher).model.encode(lines)
    theirs = unit(theirs - theirs.mean(axis=0))
    pairs = np.triu_indices(100, 1)
    assert np.corrcoef((ours @ ours.T)[pairs], (theirs @ theirs.T)[pairs])[0, 1] > 0.5
