import numpy as np
from conftest import write_csv

from chatbot import Bot
from chatbot.encoders import load_encoder
from chatbot.files import DATA
from chatbot.index import building
from chatbot.index.forest import Forest, principal_components

LINES = list(dict.fromkeys(line for line in (DATA / "corpus.txt").read_text().split("\n") if 30 < len(line) < 200))


def test_annoy_finds_what_exact_search_finds():
    encoder = load_encoder("sgns")
    vectors, queries = encoder.encode(LINES), encoder.encode([" ".join(line.split()[1:-2]) for line in LINES[:200]])
    forest = Forest(vectors, principal_components(vectors))
    assert forest.build(np.arange(len(vectors)))
    assert np.mean([(vectors @ query).argmax() in forest.nearest(query, 48) for query in queries]) >= 0.97


def test_a_bot_on_annoy_answers_as_one_that_scans(tmp_path, monkeypatch):
    file = write_csv(tmp_path / "large.csv", [(line, f"A{at}") for at, line in enumerate(LINES)])
    questions, scanning = [" ".join(line.split()[2:]) for line in LINES[:200]], Bot.from_files(file, encoder="sgns")
    monkeypatch.setattr(building, "ANNOY_FROM", 1000)
    Bot.open(tmp_path / "bot", create=True).load(file, encoder="sgns")
    assert list((tmp_path / "bot").rglob("*.ann"))
    first = [
        [reply.candidates[0].id for reply in bot.ask_many(questions)] for bot in (scanning, Bot.open(tmp_path / "bot"))
    ]
    assert np.mean(np.equal(*first)) >= 0.99
