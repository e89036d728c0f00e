import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import FAQ, FIXTURES, command, knowledge, write_csv

from chatbot import Bot, ChatbotError
from chatbot.encoders import load_encoder
from chatbot.knowledge import migrations
from chatbot.retrieval import index

HOURS, PASSWORD = FAQ[0][0], FAQ[1][0]
MANY = [(f"What is the price of item {number}?", f"P{number}") for number in range(3000)]


def files_of(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_loading_again_follows_the_file_and_keeps_ids_and_learned_phrasings(cli, bot, faq):
    bot.review.good("when can I come round", 1, owner=True)
    write_csv(faq, [("Is there parking?", "Yes."), (HOURS, "We open at ten."), *FAQ[1:-1], ("Unanswered?", "")])
    preview, before = cli("load", faq, "--dry-run").out, knowledge(bot)
    assert "1 added, 1 changed, 1 removed, 4 unchanged, 1 skipped" in preview and "row 9: no answer" in preview
    assert bot.ask(HOURS).answer == "We open at nine."
    assert cli("load", faq).out == preview
    reply = bot.ask("when can I come round")
    assert (reply.id, reply.answer, reply.source.place) == (1, "We open at ten.", "row 3")
    assert not bot.answers("gift")
    cli("undo")
    assert knowledge(bot) == before


def test_a_learned_phrasing_follows_its_question_to_another_answer(tmp_path):
    rows = [("Do you ship to Canada?", "Yes."), ("Is there parking?", "Yes."), ("Is there wifi?", "No.")]
    bot = Bot.from_files(file := write_csv(tmp_path / "f.csv", rows))
    bot.review.good("can you send it to Canada", 1, owner=True)
    bot.load(write_csv(file, [(rows[0][0], "No."), *rows[1:]]))
    assert bot.ask("can you send it to Canada").answer == "No."


def test_a_renamed_copy_replaces_its_original(cli, bot, tmp_path):
    assert (
        "replaces faq.csv"
        in cli("load", write_csv(tmp_path / "faq (2).csv", [(HOURS, "We open at ten."), *FAQ[1:]])).out
    )
    assert not bot.answers("nine") and len(bot.sources()) == 1


def test_a_question_with_two_answers_is_reported_and_both_are_kept(cli, bot, tmp_path):
    assert (
        "has two answers (faq.csv row 2; more.csv row 2)"
        in cli("load", write_csv(tmp_path / "more.csv", [(HOURS, "Never.")])).out
    )
    assert len(bot.answers("opening hours")) == 2


def test_an_edit_or_removal_stays_until_its_row_changes(cli, bot, faq):
    cli("edit", 1, "--answer", "We open at dawn.")
    cli("remove", 2)
    bot.load(write_csv(faq, [*FAQ, ("When do you open?", FAQ[0][1])]))
    assert bot.ask("When do you open?").answer == "We open at dawn." and not bot.answers("password")
    bot.load(write_csv(faq, [(HOURS, "We open at ten."), (PASSWORD, "Call us."), *FAQ[2:]]))
    assert [reply.answer for reply in bot.ask_many([HOURS, PASSWORD])] == ["We open at ten.", "Call us."]


def test_a_load_that_would_remove_much_asks_first(cli, refused, bot, faq):
    write_csv(faq, FAQ[:4])
    assert "remove 3 of its 7 questions" in refused("load", faq) and len(bot.answers()) == 6
    cli("load", faq, "--yes")
    assert len(bot.answers()) == 3


def test_a_corrected_export_or_copy_wins_over_what_it_corrects(bot, tmp_path):
    bot.add("Is there parking?", "Behind the shop.")
    bot.export(out := tmp_path / "faqs" / "out.csv")
    bot.load(out.parent)
    (out.parent / "out (2).csv").write_text(out.read_text().replace("Behind", "Under"))
    bot.load(out.parent)
    assert bot.ask("Is there parking?").answer == "Under the shop." and len(bot.answers()) == 7


def test_purging_a_files_old_text_keeps_the_edit_over_it(bot, faq):
    bot.edit(1, answer="Ask the staff.")
    bot.purge("We open at nine.")
    bot.load(faq)
    assert bot.ask(HOURS).answer == "Ask the staff." and b"at nine" not in files_of(bot.folder)


def test_a_file_gone_from_a_folder_loses_its_rows(tmp_path):
    (folder := tmp_path / "faqs").mkdir()
    write_csv(folder / "a.csv", FAQ[:2])
    gone = write_csv(folder / "b.csv", FAQ[2:])
    bot = Bot.from_files(folder)
    gone.unlink()
    bot.load(folder, confirm=True)
    assert len(bot.answers()) == 2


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


@pytest.mark.parametrize("target", ["7", "zanzibar"])
def test_purge_leaves_no_trace_in_any_file(cli, bot, target):
    bot.add("What is the door code?", "It is zanzibar.")
    bot.review.teach("And the safe?", "It is zanzibar.")
    bot.edit(7, answer="Ask at the desk.")
    assert b"zanzibar" in files_of(bot.folder)
    cli("remove", target, "--purge")
    assert b"zanzibar" not in files_of(bot.folder)
    bot.undo()
    assert not bot.answers("zanzibar") and bot.ask(HOURS).answer == "We open at nine."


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


@pytest.mark.parametrize("version", range(1, len(migrations.MIGRATIONS) + 1))
def test_a_bot_of_each_format_version_opens_whole(tmp_path, version):
    bot = Bot.open(shutil.copytree(FIXTURES / f"bot-{version}", tmp_path / "old"))
    reply = bot.ask("opening hours")
    assert (reply.answer, reply.topic, reply.follow_ups[0].label) == ("We open at dawn.", "Shop", "Where are you?")
    assert bot.answers()[0].learned == ["when can I come"] and bot.settings().caution == 0.5
    assert [item.answer for item in bot.review.pending()] == ["No."]
    bot.undo()
    assert bot.ask("opening hours").answer == "We open at nine."


@pytest.mark.parametrize(
    "moment",
    [
        "knowledge.sync.insert",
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
