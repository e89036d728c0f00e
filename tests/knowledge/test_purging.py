import shutil

import pytest
from conftest import FAQ, FIXTURES, files_of, log_of, write_csv

from chatbot import Bot
from chatbot.encoders import encoder_of, load_encoder
from chatbot.learning import retraining

HOURS = FAQ[0][0]
STAFF = "What is the staff code?"


@pytest.mark.parametrize("target", ["7", "zanzibar"])
def test_purge_leaves_no_trace_in_any_file(cli, bot, tmp_path, target):
    bot.add("What is the door code?", "It is zanzibar.")
    bot.review.teach("And the safe?", "Try zanzibar, like the door.")
    bot.review.good("is zanzibar open on Sundays", 1, owner=True)
    bot.review.wrong("does zanzibar open it", 2, owner=True)
    bot.learn(log_of(tmp_path / "log.jsonl", ("How do I get in at night?", "Type zanzibar on the keypad.")))
    bot.configure(synonyms="code, zanzibar; parcel, package", greeting="Say zanzibar to enter.")
    cli("chat", feed="is it still zanzibar\nwho won the cup\n")
    bot.edit(7, answer="Ask at the desk.")
    assert "`greeting` quoted it" in cli("remove", target, "--purge").out
    assert b"zanzibar" not in files_of(bot.folder) + files_of(tmp_path / "data")
    assert bot.settings().synonyms == [["parcel", "package"]]
    assert "skipped" not in cli("learn").err
    assert ["who won the cup"] in [item.questions for item in bot.review.pending()]
    while len([change for change in bot.history() if not change.undone]) > 1:
        bot.undo()
        assert not bot.answers("zanzibar") and bot.ask(HOURS).answer == "We open at nine."


@pytest.mark.parametrize("target", ["6", "It is ZEBRA77.", STAFF])
def test_a_purged_row_does_not_come_back_from_an_unchanged_file_or_an_export(cli, tmp_path, target):
    file, bot = shutil.copy(FIXTURES / "reloads/prices-1.csv", tmp_path / "faq.csv"), Bot.open("bot", create=True)
    bot.load(file)
    bot.export("backup.csv")
    cli("remove", "--purge", target, "--bot", "bot")
    assert "row 7: it was purged" in cli("load", file, "--bot", "bot").out
    bot.load("backup.csv")
    assert len(bot.answers()) == 5 and b"ZEBRA77" not in files_of(bot.folder)
    file.write_text(file.read_text().replace("It is ZEBRA77.", "Ask your manager."))
    bot.load(file)
    assert (bot.ask(STAFF).answer == "Ask your manager.") == (target != STAFF)


def test_purging_a_files_old_text_keeps_the_edit_over_it(bot, faq):
    bot.edit(1, answer="Ask the staff.")
    bot.purge("We open at nine.")
    bot.load(faq)
    assert bot.ask(HOURS).answer == "Ask the staff." and b"at nine" not in files_of(bot.folder)


def test_a_purge_takes_nothing_that_other_answers_say(bot, faq):
    bot.review.teach("Is the planning desk open?", "Yes.")
    bot.review.good("is Ann in", 1, owner=True)
    bot.purge(bot.add(*FAQ[0]), "Ann")
    bot.load(faq)
    assert bot.ask(HOURS).id == 1 and len(bot.review.pending()) == 1 and not bot.answers()[0].learned


def test_text_within_an_answer_is_refused(refused, bot):
    assert "part of answer 5" in refused("remove", "--purge", "PayPal")
    assert "found no text" in refused("remove", "--purge", "zanzibar")


@pytest.mark.parametrize("tokens", [["--words"], ["--pieces", 2000]])
def test_purge_reaches_the_word_list_of_the_bots_own_encoder(cli, corpus, faq, tmp_path, tokens):
    (text := tmp_path / "text.txt").write_text(corpus.read_text() + "\nthe code is quenby\n" * 200)
    cli("train", "sgns", text, *tokens, "--dim", 16, "--epochs", 1, "--out", "own")
    bot = Bot.open("bot", create=True)
    bot.load(write_csv(faq, [*FAQ, (STAFF, "It is quenby.")]), encoder="own")
    assert b"quenby" in files_of(bot.folder / "encoders")
    bot.purge(7)
    assert b"quenby" not in files_of(bot.folder)
    assert Bot.open("bot").ask("do i return an item how").candidates[0].answer == "Use the prepaid label."


def test_an_encoder_tuned_on_purged_text_is_dropped(bot, faq, tmp_path, monkeypatch):
    tuned = encoder_of(load_encoder("sgns").model)
    monkeypatch.setattr(retraining, "_tuned", lambda *_: [tuned])
    monkeypatch.setattr(retraining, "CLEAR_GAIN", 0)
    assert bot.retrain(test=write_csv(tmp_path / "test.csv", FAQ * 3)).switched
    assert not bot.purge(bot.add("Is it newer?", "Than the tuning.")).notes
    assert bot.settings().encoder.startswith("encoders/")
    assert "chatbot retrain" in bot.purge(1).notes[0]
    assert bot.settings().encoder == "skipthought" and not list((bot.folder / "encoders").iterdir())
