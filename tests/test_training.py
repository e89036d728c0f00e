import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from conftest import ROOT, TORCHRUN, command, python

from chatbot import Bot
from chatbot.encoders import encoder_of, load_encoder
from chatbot.encoders.base import unit
from chatbot.encoders.folder import Model, read_model
from chatbot.files import DATA, PRETRAINED
from chatbot.training import loop, recipe, tokenizing
from chatbot.training.finetune import network_of
from chatbot.training.networks import AverageNetwork, GruNetwork, pad_lists
from chatbot.training.run import MODELS, train
from chatbot.training.settings import Settings

SENTENCES = ["How do I reset my password?", "hi", "where is the parcel that I ordered last week", "日本"]


@pytest.mark.parametrize("network", [AverageNetwork(24_000, 24, 50, False), GruNetwork(24_000, 24, 50, False, 20)])
def test_numpy_encoders_equal_the_torch_ones(network):
    tokenizer = read_model(PRETRAINED / "sgns").tokenizer
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    expected = unit(network(pad_lists(tokenizer.encode(SENTENCES))).detach().numpy())
    np.testing.assert_allclose(
        encoder_of(Model(network.kind, tokenizer, network.arrays(), 0)).encode(SENTENCES), expected, atol=1e-5
    )


@pytest.mark.parametrize("name", ["sgns", "skipthought"])
def test_shipped_encoders_equal_the_torch_ones(name):
    model = read_model(PRETRAINED / name)
    expected = unit(network_of(model, False)(pad_lists(model.tokenizer.encode(SENTENCES))).detach().numpy())
    np.testing.assert_allclose(load_encoder(name).encode(SENTENCES), expected, atol=1e-4)


@pytest.mark.parametrize("model", sorted(set(MODELS) - {"distill"}))
def test_each_model_trains_and_serves_a_bot(cli, corpus, faq, tmp_path, model):
    result = cli(
        "train", model, corpus, DATA / "demo.csv", "--out", "model", "--dim", 24, "--epochs", 2, "--min-count", 1
    )
    assert "a second" in result.err and (tmp_path / "model" / "loss.svg").exists()
    assert not (tmp_path / "model.training").exists()
    cli("load", faq, "--bot", "bot", "--encoder", "model")
    shutil.rmtree("model")
    assert Bot.open("bot").ask("i need to reset the password").candidates[0].answer == "Choose Forgot password."


@pytest.mark.parametrize("model", ["sgns", "skipthought"])
def test_training_lowers_the_held_out_loss(tmp_path, model):
    corpus = DATA / "corpus.txt"
    barely, trained = (
        train(Settings(model, dim=16, epochs=1, lr=lr), [corpus], tmp_path / str(lr)).training["held_out_loss"]
        for lr in (1e-8, None)
    )
    assert trained < barely - 0.1


def test_the_script_trains_on_the_bundled_corpus(cli):
    subprocess.run(
        [sys.executable, ROOT / "models" / "train_sgns.py", "--out", "model", "--words", "--epochs", "15"], check=True
    )
    assert {"daughters", "sisters", "girls", "daughter"} & set(
        cli("vectors", "similar", "model", "younger", "-n", 20).out.split()
    )


def test_tokenising_by_volumes_equals_tokenising_each_sentence(tmp_path, monkeypatch, corpus):
    monkeypatch.setattr(tokenizing, "CHARACTERS_PER_READ", 2000)
    monkeypatch.setattr(tokenizing, "CHARACTERS_PER_VOLUME", 3000)
    lines = corpus.read_text().split("\n")
    tokenizer = tokenizing.tokenize(lines, tmp_path / "tokens", Settings("sgns"), None)
    expected = [
        token for line, ids in zip(lines, tokenizer.encode(lines), strict=True) for token in [*ids, -1 if line else -2]
    ]
    assert np.fromfile(tmp_path / "tokens", np.int32).tolist() == expected


@pytest.mark.parametrize("options", [{"window": 10, "negatives": 15}, {"sample": 0, "dim": 300}, {"window": 30}])
def test_a_tiny_vocabulary_does_not_diverge(tmp_path, options):
    (tmp_path / "tiny.txt").write_text("a b c d e f a a a a a a a a a a a a b\n" * 3000)
    model = train(Settings("sgns", words=True, epochs=3, **options), [tmp_path / "tiny.txt"], tmp_path / "model")
    assert 0.1 < np.abs(model.arrays["table"]).max() < 10


@pytest.mark.parametrize("model", ["sgns", "skipthought", "paragraph", "glove", "lsa", "nplm"])
def test_ctrl_c_then_resume_gives_the_model_of_an_unbroken_run(cli, refused, corpus, monkeypatch, tmp_path, model):
    arguments = ("train", model, corpus, "--dim", 16, "--epochs", 3, "--threads", 1, "--out")
    cli(*arguments, "whole")
    with monkeypatch.context() as patch:
        patch.setattr(
            loop.Bar, "show", lambda bar, done, _: done > bar.total / 2 and os.kill(os.getpid(), signal.SIGINT)
        )
        assert "--resume" in cli(*arguments, "broken", code=130).err
    assert not (tmp_path / "broken").exists()
    assert "--resume" in refused(*arguments, "broken")
    assert "--window was 5, and is now 3" in refused(*arguments, "broken", "--resume", "--window", 3)
    cli(*arguments, "broken", "--resume")
    assert read_model(tmp_path / "broken").fingerprint == read_model(tmp_path / "whole").fingerprint


def test_a_killed_run_resumes(cli, corpus, tmp_path):
    arguments = ["train", "sgns", str(corpus), "--epochs", "150", "--dim", "16", "--out", "model"]
    code = "import sys, chatbot.training.loop as l, chatbot.cli as c; l.CHECKPOINT_SECONDS = 0; c.main(sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", code, *arguments]) as process:
        while not (tmp_path / "model.training" / "checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "model").exists()
    cli(*arguments, "--resume")
    assert read_model(tmp_path / "model").training["epochs"] == 150


def test_from_continues_on_new_text_and_adds_its_words(cli, corpus, tmp_path):
    cli("train", "sgns", corpus, "--words", "--epochs", 5, "--out", "first")
    (tmp_path / "new.txt").write_text("the zorblax was a blorp of the house\n" * 50)
    cli("train", "sgns", "new.txt", "--from", "first", "--out", "second")
    first, second = read_model(tmp_path / "first"), read_model(tmp_path / "second")
    row = first.tokenizer.ids["bingley"]
    assert "zorblax" in second.tokenizer.ids
    np.testing.assert_array_equal(first.arrays["table"][row], second.arrays["table"][row])
    cli("train", "skipthought", corpus, "--from", "second", "--epochs", 1, "--hidden", 8, "--out", "third")
    assert read_model(tmp_path / "third").tokenizer.vocabulary == second.tokenizer.vocabulary


@pytest.mark.parametrize("model", ["sgns", "skipthought", "glove", "nplm"])
def test_two_processes_learn_about_as_well_as_one(cli, corpus, tmp_path, model):
    arguments = ["train", model, str(corpus), "--dim", "16", "--epochs", "40" if model == "sgns" else "2", "--out"]
    cli(*arguments, "one")
    subprocess.run([*TORCHRUN, "-m", "chatbot", *arguments, "two"], check=True, timeout=200)
    one, two = (read_model(tmp_path / name).training["held_out_loss"] for name in ("one", "two"))
    assert two == pytest.approx(one, rel=0.05)


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        (b"", ["sgns"], "text.txt: the corpus is empty"),
        (b"too short", ["sgns"], "too small"),
        (b"\x00\x01\x02", ["sgns"], "binary"),
        (b"caf\xe9", ["sgns"], "not UTF-8"),
        (b"one sentence all alone here\n\n" * 99, ["skipthought"], "no neighbouring sentences"),
        (b"a b c d e f g h\n" * 999, ["sgns", "--lr", "1e6"], "diverged"),
        (b"one\ntwo\nthree\nfour\n" * 99, ["cbow", "--words"], "next to each other"),
        (b"a", ["glove", "--loss", "hierarchical"], "--loss is for sgns, cbow"),
        (b"a", ["sgns", "--dim", "0"], "--dim must be"),
        (b"a", ["sgns", "--resume"], "no unfinished run"),
        (b"a", ["word3vec"], "choose from"),
        pytest.param(
            b"a",
            ["sgns", "--device", "cuda"],
            "no GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="has one"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, tmp_path, text, arguments, cause):
    (tmp_path / "text.txt").write_bytes(text)
    assert cause in refused("train", *arguments, "text.txt", "--out", "model")
    assert [path.name for path in tmp_path.iterdir()] == ["text.txt"]


def test_a_model_is_replaced_only_when_asked_and_only_whole(cli, refused, corpus, tmp_path):
    arguments = ("train", "sgns", corpus, "--epochs", 1, "--out", "model")
    cli(*arguments)
    before = read_model(tmp_path / "model").fingerprint
    assert "--force" in refused(*arguments)
    full = subprocess.run(
        command(*arguments, "--force"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2),
    )
    assert full.returncode == 1 and "cannot write" in full.stderr and "Traceback" not in full.stderr
    assert read_model(tmp_path / "model").fingerprint == before
    cli(*arguments, "--force", "--seed", 1)
    assert read_model(tmp_path / "model").fingerprint != before
    assert "not a model folder" in refused("train", "sgns", corpus, "--out", tmp_path, "--force")


def test_training_needs_no_search_or_terminal_library(corpus):
    code = (
        "import sys; sys.modules.update(annoy=None, prompt_toolkit=None); import chatbot.cli as c; c.main(sys.argv[1:])"
    )
    assert python(code, "train", "sgns", corpus, "--epochs", 1, "--out", "model").returncode == 0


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


def test_the_recipe_builds_both_encoders(corpus, teacher, tmp_path):
    lines = [line for line in corpus.read_text().split("\n") if line]
    turns = json.dumps({"messages": [{"role": "user", "content": line} for line in lines]})
    for name in (name for names in recipe.SOURCES.values() for name in names):
        (tmp_path / name).write_text(turns if name.endswith("jsonl") else "\n".join(lines))
    recipe.build(tmp_path, tmp_path / "work", tmp_path / "out", recipe.RECIPES["trial"], teacher=str(teacher))
    models = [read_model(tmp_path / "out" / name) for name in ("sgns", "skipthought")]
    assert [(model.kind, model.arrays["table"].dtype) for model in models] == [("average", np.int8), ("gru", np.int8)]
    assert {"the", "Bingley"} <= set((tmp_path / "out" / "english.txt").read_text().split())
