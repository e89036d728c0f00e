import subprocess

import pytest
from conftest import TORCHRUN

from chatbot.encoders.folder import read_model


@pytest.mark.parametrize("model", ["sgns", "skipthought", "glove", "nplm"])
def test_two_processes_learn_about_as_well_as_one(cli, corpus, tmp_path, model):
    arguments = ["train", model, str(corpus), "--dim", "16", "--epochs", "40" if model == "sgns" else "2", "--out"]
    cli(*arguments, "one")
    subprocess.run([*TORCHRUN, "-m", "chatbot", *arguments, "two"], check=True, timeout=200)
    one, two = (read_model(tmp_path / name).training["held_out_loss"] for name in ("one", "two"))
    assert two == pytest.approx(one, rel=0.05)
