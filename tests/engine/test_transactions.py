import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from conftest import FAQ, command, files_of, knowledge, python, write_csv

from chatbot import Bot, ChatbotError

HOURS, PASSWORD = FAQ[0][0], FAQ[1][0]
MANY = [(f"What is the price of item {number}?", f"P{number}") for number in range(3000)]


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
        "knowledge.reloading.recognising._load_file",
        "index.updating.save_segment",
        "engine.update_index",
        "engine.drop_leftovers",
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
