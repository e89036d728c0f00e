import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from chatbot.retrieval import index
from conftest import FAQ, FIXTURES, command, files_of, knowledge, python, write_csv

from chatbot import Bot, ChatbotError
from chatbot.encoders import load_encoder
from chatbot.knowledge import migrations

HOURS, PASSWORD = FAQ[0][0], FAQ[1][0]
MANY = [(f"What is the price of item {number}?", f"P{number}") for number in range(3000)]


def test_a_dry_run_or_a_refused_change_creates_no_bot(cli, refused, faq, tmp_path):
    cli("load", faq, "--bot", "new", "--dry-run")
    assert "empty" in refused("add", "Why?", " ", "--bot", "new")
    assert not (tmp_path / "new").exists()


def test_add_edit_list_history_and_undo(cli, refused, bot):
    before = knowledge(bot)
    assert "answer 7" in cli("add", "Is there parking?", "Yes.", "--also", "Where can I park?").out
    cli("edit", 7, "--remove-question", "is there parking", "--topic", "Shop")
    cli("remove", "where is my order")
    assert json.loads(cli("list", "PARK", "--json").out)["questions"] == ["Where can I park?"]
    assert "faq.csv, row 4, edited" in cli("list", "track").out
    assert len(cli("history").out.splitlines()) == 4
    for _ in range(3):
        cli("undo")
    assert knowledge(bot) == before and bot.ask("where can I park").answer is None
    assert bot.add("Is there wifi?", "No.") == 8
    assert "no answer 99" in refused("edit", 99, "--answer", "x")


def test_a_copy_has_the_knowledge_and_nothing_else(cli, refused, bot, tmp_path):
    bot.edit(1, answer="We open at dawn.")
    bot.review.teach("Secret question?", "Secret answer.")
    cli("copy", "copy")
    copy = Bot.open("copy")
    assert knowledge(copy) == knowledge(bot) and copy.ask("opening hours").answer == "We open at dawn."
    assert not any(word in files_of(tmp_path / "copy") for word in (b"at nine", b"Secret", bytes(tmp_path)))
    assert "already exists" in refused("copy", "copy")


def test_a_load_never_changes_the_encoder(refused, bot, faq):
    assert "retrain --encoder sgns" in refused("load", faq, "--encoder", "sgns")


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
        monkeypatch.setattr(index, "VERSION", index.VERSION + 1)
    else:
        arrays.unlink()
        if damage != "deleted":
            arrays.write_bytes(bytes(size if damage == "overwritten" else size // 2))
    assert Bot.open(bot.folder).ask("I forgot my password").id == 2
    (rebuilt,) = bot.folder.rglob("arrays.bin")
    assert rebuilt != arrays


def test_a_read_only_bot_with_no_index_answers_and_stays_untouched(bot, monkeypatch):
    bot.close()
    shutil.rmtree(bot.folder / "index")
    before = files_of(bot.folder)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    with Bot.open(bot.folder) as frozen:
        assert frozen.ask("I forgot my password").id == 2
        with pytest.raises(ChatbotError, match="read-only"):
            frozen.remove(1)
        assert files_of(bot.folder) == before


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


@pytest.mark.parametrize("writer_stays_open", [False, True])
def test_a_reader_without_write_permission_sees_later_edits(bot, monkeypatch, writer_stays_open):
    @contextmanager
    def read_only():
        with monkeypatch.context() as patch:
            patch.setattr(os, "access", lambda *_: False)
            yield

    bot.close()
    with read_only():
        reader = Bot.open(bot.folder)
        assert reader.ask(HOURS).answer == "We open at nine."
    for text in ("We open at ten.", "We open at noon."):
        if writer_stays_open:
            bot.answers()
        bot.edit(1, answer=text)
        with read_only():
            assert reader.ask(HOURS).answer == text


@pytest.mark.parametrize("how", ["in place", "swapped in"])
def test_a_reader_follows_a_folder_that_is_rebuilt(cli, bot, tmp_path, how):
    assert bot.ask(HOURS).answer == "We open at nine."
    file = write_csv(tmp_path / "new.csv", [(HOURS, "We open at ten.")])
    shutil.rmtree(bot.folder)
    with pytest.raises(ChatbotError, match="no bot here"):
        bot.review.teach("Is it gone?", "Yes.")
    cli("load", file, "--bot", bot.folder if how == "in place" else "fresh")
    if how == "swapped in":
        (tmp_path / "fresh").rename(bot.folder)
    assert bot.ask(HOURS).answer == "We open at ten." and len(bot.answers()) == 1


def test_a_failed_repair_of_the_index_is_said_once(bot, caplog):
    shutil.rmtree(bot.folder / "index")
    (bot.folder / "index").write_text("in the way")
    reader = Bot.open(bot.folder)
    assert [reader.ask(question).id for question in ("I forgot my password", HOURS)] == [2, 1]
    assert len(caplog.records) == 1 and "cannot be rebuilt" in caplog.text


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_copy_leaves_no_draft(cli, bot, tmp_path, stop):
    code = f"""if True:
        import os, sys, chatbot.cli, chatbot.files
        chatbot.files.flush = lambda path: os.kill(os.getpid(), {int(stop)})
        chatbot.cli.main(sys.argv[1:])"""
    assert python(code, "copy", "copy").returncode
    if stop == signal.SIGKILL:  # Nothing runs after this one, so the next copy clears up.
        assert list(tmp_path.glob(".*draft*"))
        cli("copy", "other")
    assert not list(tmp_path.glob(".*draft*")) and not (tmp_path / "copy").exists()


@pytest.mark.parametrize(
    "moment",
    [
        "knowledge.reloading.loading._load_file",
        "retrieval.building.save_segment",
        "retrieval.engine.update_index",
        "retrieval.engine.drop_leftovers",
    ],
)
def test_a_kill_leaves_all_of_a_change_or_none(bot, tmp_path, moment):
    module, _, name = moment.rpartition(".")
    code = f"""if True:
        import os, sys, chatbot.cli, chatbot.{module} as module
        real = module.{name}
        module.{name} = lambda *a, **k: ({name != "drop_leftovers"} and real(*a, **k), os.kill(os.getpid(), 9))
        chatbot.cli.main(sys.argv[1:])"""
    assert (
        subprocess.run([sys.executable, "-c", code, "load", write_csv(tmp_path / "more.csv", MANY[:50])]).returncode
        == -9
    )
    landed = name == "drop_leftovers"
    assert len(bot.answers()) == 6 + 50 * landed and (bot.ask("price of item 7").answer == "P7") == landed
    bot.add("Still working?", "Yes.")
    assert len(list((bot.folder / "index").iterdir())) == 1


@pytest.mark.parametrize("room", [50_000, 1_000_000])
def test_a_full_disk_changes_nothing(bot, tmp_path, room):
    before, file = knowledge(bot), write_csv(tmp_path / "many.csv", MANY)
    done = subprocess.run(
        command("load", file),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert knowledge(bot) == before and bot.ask("opening hours").id == 1


def test_writers_take_turns_while_readers_keep_answering(bot):
    def add(number):
        return subprocess.run(command("add", f"Is shelf {number} empty?", f"S{number}"), capture_output=True).returncode

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(add, number) for number in range(6)]
        while not all(writer.done() for writer in writers):
            assert bot.ask("I forgot my password").id == 2
    assert [writer.result() for writer in writers] == [0] * 6
    assert [bot.ask(f"Is shelf {number} empty?").answer for number in range(6)] == [f"S{number}" for number in range(6)]
