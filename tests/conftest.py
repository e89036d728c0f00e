import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from chatbot import Bot
from chatbot.cli import main
from chatbot.files import DATA

os.environ["TRITON_INTERPRET"] = "1"
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
FIXTURES = Path(__file__).parent / "fixtures"
TORCHRUN = [sys.executable, *"-m torch.distributed.run --standalone --local-addr=127.0.0.1 --nproc-per-node=2".split()]
FAQ = [
    ("What are your opening hours?", "We open at nine."),
    ("How do I reset my password?", "Choose Forgot password."),
    ("Where is my order?", "Open Orders and choose Track."),
    ("How can I track my parcel?", "Open Orders and choose Track."),
    ("How do I return an item?", "Use the prepaid label."),
    ("Which payment methods do you accept?", "Cards and PayPal."),
    ("Do you sell gift cards?", "Yes, from $10."),
]


def write_csv(path, rows, header=("question", "answer")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def command(*arguments):
    return [sys.executable, "-m", "chatbot", *map(str, arguments)]


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


def shop_with(*pairs):
    bot = Bot.in_memory()
    bot.load(FIXTURES / "shop.csv")
    for question, answer in pairs:
        bot.add(question, answer)
    return bot


def files_of(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def log_of(path, *dialogues):
    roles = ("user", "assistant")
    records = ({"messages": [{"role": roles[at % 2], "content": said} for at, said in enumerate(d)]} for d in dialogues)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def knowledge(bot):
    return sorted((answer.text, answer.phrasings, answer.details) for answer in bot.answers())


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data" / "chatbot")
    for name in ("CHATBOT_BOT", "CHATBOT_LOG", "CHATBOT_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process. An exception that a user would see as a traceback fails the test."""

    def run(*arguments, feed="", code=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(feed.encode())))
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def refused(cli):
    """Run a command that must fail with one line, and return the line."""

    def run(*arguments):
        (line,) = cli(*arguments, code=1).err.splitlines()
        return line

    return run


@pytest.fixture
def faq(tmp_path):
    return write_csv(tmp_path / "faq.csv", FAQ)


@pytest.fixture
def bot(tmp_path, faq, monkeypatch):
    """A stored bot, which commands use too."""
    monkeypatch.setenv("CHATBOT_BOT", str(tmp_path / "bot"))
    with Bot.open(tmp_path / "bot", create=True) as opened:
        opened.load(faq)
        yield opened


@pytest.fixture(scope="session")
def demo():
    return Bot.from_files(DATA / "demo.csv")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "corpus.txt"
    path.write_text("\n".join((DATA / "corpus.txt").read_text().split("\n")[:500]))
    return path


@pytest.fixture(scope="session")
def teacher(tmp_path_factory, corpus):
    """A tiny sentence-transformers model with random weights, so that no test needs a download."""
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    from chatbot.text.normalize import words

    folder = tmp_path_factory.mktemp("teacher")
    known = words(corpus.read_text() + (DATA / "demo.csv").read_text())
    vocabulary = {
        word: at for at, word in enumerate(dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known]))
    }
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(vocabulary), **shape)).save_pretrained(folder / "bert")
    BertTokenizer(vocab=vocabulary).save_pretrained(folder / "bert")
    SentenceTransformer(str(folder / "bert"), prompts={"query": "the "}).save(str(folder / "model"))
    return folder / "model"


@pytest.fixture(scope="session")
def entailer(tmp_path_factory, teacher):
    """A tiny entailment model with random weights, and the teacher's tokenizer."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder, labels = tmp_path_factory.mktemp("entailer"), ["contradiction", "entailment", "neutral"]
    torch.manual_seed(0)
    network = AutoModelForSequenceClassification.from_pretrained(teacher, id2label=dict(enumerate(labels)))
    network.config.label2id = {label: at for at, label in enumerate(labels)}
    network.classifier.bias.data = torch.tensor([-1.0, 1.0, 0.0])
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(teacher).save_pretrained(folder)
    return folder


@pytest.fixture
def model_cache(tmp_path, monkeypatch):
    """An empty cache folder."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"
