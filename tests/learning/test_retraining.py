import json
import shutil
from random import Random

import pytest
from conftest import write_csv

from chatbot import Bot
from chatbot.files import DATA


def test_retrain_switches_only_to_a_better_encoder_and_undo_goes_back(cli, tmp_path):
    cli("train", "sgns", DATA / "corpus.txt", "--out", "weak", "--dim", 4, "--epochs", 1)
    bot, rows = (
        Bot.open("bot", create=True),
        [(a.phrasings, a.text) for a in Bot.from_files(DATA / "demo.csv").answers()],
    )
    bot.load(
        write_csv(tmp_path / "demo.csv", [(q, text) for phrasings, text in rows for q in phrasings]), encoder="weak"
    )
    weak = bot.settings().encoder
    assert "now uses it" in cli("retrain", "--bot", "bot", "--encoder", "skipthought").out
    assert bot.settings().encoder == "skipthought" and bot.ask("I have forgotten the password").kind == "answer"
    assert "old one stays" in cli("retrain", "--bot", "bot", "--encoder", "weak").out
    bot.undo()
    assert bot.settings().encoder == weak


@pytest.mark.parametrize("encoder", ["skipthought", "own"])
def test_retrain_tunes_a_copy_that_moves_with_the_bot(cli, corpus, tmp_path, encoder):
    """Each answer goes by several nouns that no encoder could know to belong together."""
    nouns = "lamp river violin carrot tiger hammer cloud pillow rocket garden mirror bottle".split()
    frames = [
        f"{start} {{}} {end}"
        for start in ("where is the", "i need a", "tell me about the")
        for end in ("", "today", "for us")
    ]
    rows = [
        (frame.format(noun), f"T{at % 3}") for at, noun in enumerate(nouns) for frame in Random(at).sample(frames, 4)
    ]
    tests = sorted({(frame.format(noun), f"T{at % 3}") for at, noun in enumerate(nouns) for frame in frames} - {*rows})
    cli("train", "sgns", corpus, "--out", "own", "--dim", 32, "--epochs", 5, "--threads", 1)
    cli("load", write_csv(tmp_path / "jargon.csv", rows), "--bot", "bot", "--encoder", encoder)
    cli("config", "caution", 0.97, "--bot", "bot")  # Leaves room to do better.
    test = write_csv(tmp_path / "test.csv", [*tests, ("who won the cup", "")])
    report = json.loads(cli("retrain", DATA / "sample-log.jsonl", "--bot", "bot", "--test", test, "--json").out)
    assert report["old"]["out_of_scope"] == 1 and report["switched"]
    assert report["new"]["answered_right"] > report["old"]["answered_right"]
    assert Bot.open(shutil.move("bot", "moved")).evaluate(test).answered_right == report["new"]["answered_right"]


def test_with_too_little_to_compare_on_retrain_says_so(cli, bot):
    assert "Too little" in cli("retrain").out and bot.settings().encoder == "skipthought"
