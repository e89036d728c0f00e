import shutil

import pytest
from conftest import FAQ, write_csv

from chatbot import Bot
from chatbot.encoders import load_encoder
from chatbot.index import updating

HOURS, PASSWORD = FAQ[0][0], FAQ[1][0]
MANY = [(f"What is the price of item {number}?", f"P{number}") for number in range(3000)]


def test_after_one_edit_a_large_bot_encodes_one_question_and_answers_from_the_change(tmp_path, monkeypatch):
    bot, encoder, encoded = Bot.open("bot", create=True), load_encoder("sgns"), []
    bot.load(file := write_csv(tmp_path / "many.csv", MANY), encoder="sgns")
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "encode", lambda texts, real=encoder.encode: encoded.extend(texts) or real(texts))
        bot.load(write_csv(file, [("Do you sell umbrellas?", "P0"), *MANY[1:]]))
    assert encoded == ["do you sell umbrellas"]
    bot.remove(6)
    other = Bot.open("bot")
    assert other.ask("are umbrellas sold here").candidates[0].answer == "P0"
    assert "P5" not in [candidate.answer for candidate in other.ask(MANY[5][0]).candidates]
    bot.undo()
    assert other.ask(MANY[5][0]).answer == "P5"


@pytest.mark.parametrize("damage", ["deleted", "truncated", "overwritten", "older"])
def test_a_lost_damaged_or_stale_index_is_rebuilt(bot, monkeypatch, damage):
    (arrays,) = bot.folder.rglob("arrays.bin")
    size = arrays.stat().st_size
    if damage == "older":
        monkeypatch.setattr(updating, "VERSION", updating.VERSION + 1)
    else:
        arrays.unlink()
        if damage != "deleted":
            arrays.write_bytes(bytes(size if damage == "overwritten" else size // 2))
    assert Bot.open(bot.folder).ask("I forgot my password").id == 2
    (rebuilt,) = bot.folder.rglob("arrays.bin")
    assert rebuilt != arrays


def test_a_failed_repair_of_the_index_is_said_once(bot, caplog):
    shutil.rmtree(bot.folder / "index")
    (bot.folder / "index").write_text("in the way")
    reader = Bot.open(bot.folder)
    assert [reader.ask(question).id for question in ("I forgot my password", HOURS)] == [2, 1]
    assert len(caplog.records) == 1 and "cannot be rebuilt" in caplog.text
