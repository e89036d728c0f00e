import os
import signal
import subprocess
import sys
import time

import pytest

from chatbot.encoders.folder import read_model
from chatbot.training.loop.progress import Bar


@pytest.mark.parametrize("model", ["sgns", "skipthought", "paragraph", "glove", "lsa", "nplm"])
def test_ctrl_c_then_resume_gives_the_model_of_an_unbroken_run(cli, refused, corpus, monkeypatch, tmp_path, model):
    arguments = ("train", model, corpus, "--dim", 16, "--epochs", 3, "--threads", 1, "--out")
    cli(*arguments, "whole")
    with monkeypatch.context() as patch:
        patch.setattr(Bar, "show", lambda bar, done, _: done > bar.total / 2 and os.kill(os.getpid(), signal.SIGINT))
        assert "--resume" in cli(*arguments, "broken", code=130).err
    assert not (tmp_path / "broken").exists()
    assert "--resume" in refused(*arguments, "broken")
    assert "--seed was 0, and is now 3" in refused(*arguments, "broken", "--resume", "--seed", 3)
    if model in ("sgns", "glove", "nplm"):
        assert "--window was 5, and is now 3" in refused(*arguments, "broken", "--resume", "--window", 3)
    cli(*arguments, "broken", "--resume")
    assert read_model(tmp_path / "broken").fingerprint == read_model(tmp_path / "whole").fingerprint


def test_a_killed_run_resumes(cli, corpus, tmp_path):
    arguments = ["train", "sgns", str(corpus), "--epochs", "150", "--dim", "16", "--out", "model"]
    code = (
        "import sys, chatbot.training.loop.fit as f, chatbot.cli as c; f.CHECKPOINT_SECONDS = 0; c.main(sys.argv[1:])"
    )
    with subprocess.Popen([sys.executable, "-c", code, *arguments]) as process:
        while not (tmp_path / "model.training" / "checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "model").exists()
    cli(*arguments, "--resume")
    assert read_model(tmp_path / "model").training["epochs"] == 150
