import json

from conftest import files_of, knowledge

from chatbot import Bot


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


def test_adding_drops_blank_follow_ups_as_editing_does():
    bot = Bot.in_memory()
    number = bot.add("When are you open?", "All day.", follow_ups=["Where are you?", " "])
    assert bot.answers()[0].details.follow_ups == (("Where are you?", "Where are you?"),)
    assert bot.edit(number, follow_ups=[""]).details.follow_ups == ()
    assert [change.summary for change in bot.history()] == [f"edit answer {number}", f"add answer {number}"]
