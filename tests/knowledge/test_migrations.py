import os
import shutil
import sqlite3

import pytest
from conftest import FIXTURES, files_of

from chatbot import Bot
from chatbot.knowledge import migrations


def test_a_newer_or_damaged_bot_is_refused_untouched(refused, bot, faq):
    bot.close()
    database = sqlite3.connect(bot.folder / "bot.sqlite")
    database.execute("PRAGMA user_version = 999")
    database.close()
    before = files_of(bot.folder)
    assert "newer release" in refused("load", faq) and files_of(bot.folder) == before
    (bot.folder / "bot.sqlite").write_bytes(b"junk" * 999)
    assert "cannot use bot.sqlite" in refused("ask", "hello")


@pytest.mark.parametrize("version", range(1, migrations.FORMAT + 1))
def test_a_bot_of_each_format_version_opens_whole(tmp_path, version):
    bot = Bot.open(shutil.copytree(FIXTURES / f"bot-{version}", tmp_path / "old"))
    reply = bot.ask("opening hours")
    assert (reply.answer, reply.topic, reply.follow_ups[0].label) == ("We open at dawn.", "Shop", "Where are you?")
    assert bot.answers()[0].learned == ["when can I come"] and bot.settings().caution == 0.5
    assert [item.answer for item in bot.review.pending()] == ["No."]
    bot.undo()
    assert bot.ask("opening hours").answer == "We open at nine."


def test_a_read_only_bot_of_format_1_answers_and_stays_untouched(tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURES / "bot-1", tmp_path / "old")
    before = files_of(folder)
    monkeypatch.setattr(os, "access", lambda *_: False)
    with Bot.open(folder) as old:
        assert old.ask("opening hours").answer == "We open at dawn." and old.history()
    assert files_of(folder) == before
