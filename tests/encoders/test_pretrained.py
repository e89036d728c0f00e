import json
import shutil
import socket
import subprocess

import pytest
from conftest import command

from chatbot import Bot, ChatbotError
from chatbot.encoders import load_encoder, pretrained


def test_a_sentence_transformers_model_serves_with_its_prompt(teacher, faq, tmp_path):
    shutil.copytree(teacher, tmp_path / "model")
    Bot.open("bot", create=True).load(faq, encoder="model")
    shutil.rmtree("model")
    assert Bot.open("bot").ask("do i return an item how").candidates[0].answer == "Use the prepaid label."
    assert load_encoder(teacher).prompt == "the "


def test_a_models_own_code_is_never_run(teacher, tmp_path):
    shutil.copytree(teacher, model := tmp_path / "model")
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: pass\n")
    modules = json.loads((model / "modules.json").read_text())
    modules[0]["type"] = "own.Module"
    (model / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ChatbotError):
        load_encoder(model)
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def e5(teacher, tmp_path):
    """As the e5 models are published: with no prompts in their files."""
    shutil.copytree(teacher, folder := tmp_path / "e5-small-v2")
    (folder / pretrained.PROMPTS_FILE).unlink()
    return folder


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("intfloat/e5-small-v2", "query: "),
        ("intfloat/multilingual-e5-large", "query: "),
        ("intfloat/multilingual-e5-large-instruct", None),
        ("sentence-transformers/all-MiniLM-L6-v2", None),
        ("encoders/07e5ba5e", None),
    ],
)
def test_only_e5_models_get_the_prefix(name, prompt):
    assert pretrained.query_prompt(name, {"query": ""}) == prompt


def test_a_bots_copy_of_an_e5_model_keeps_the_prefix(e5, faq, tmp_path):
    Bot.open("bot", create=True).load(faq, encoder=e5)
    (copy,) = (tmp_path / "bot" / "encoders").iterdir()
    assert load_encoder(copy).prompt == "query: "
    assert load_encoder(copy).fingerprint == load_encoder(e5).fingerprint


def test_a_bot_indexed_without_the_prefix_rebuilds_its_index(e5, faq, tmp_path, monkeypatch):
    stand_in = load_encoder("sgns").vocabulary
    load = pretrained.load_sentence_transformer
    monkeypatch.setattr(pretrained, "load_sentence_transformer", lambda _: load(str(e5)))
    monkeypatch.setattr("chatbot.encoders._published", lambda name: pretrained.PretrainedEncoder(name, stand_in))
    with monkeypatch.context() as earlier:
        earlier.setattr(pretrained, "E5_PREFIX", None)
        Bot.open("bot", create=True).load(faq, encoder="intfloat/e5-small-v2")
    before = set((tmp_path / "bot" / "index").iterdir())
    assert Bot.open("bot").ask("do i return an item how").candidates[0].answer == "Use the prepaid label."
    assert before.isdisjoint((tmp_path / "bot" / "index").iterdir())


def test_a_cached_model_does_not_wait_for_an_unreachable_hub(teacher, faq, tmp_path, monkeypatch):
    cached, commit = tmp_path / "hub" / "models--maker--tiny", "0" * 40
    shutil.copytree(teacher, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        done = subprocess.run(command("load", faq, "--encoder", "maker/tiny"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Retrying" not in done.stderr
