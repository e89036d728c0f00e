"""Loading a file again, or another version of it. The files in fixtures/reloads are model-written."""

import csv
import shutil

import openpyxl
import pytest
from conftest import FAQ, FIXTURES, knowledge, write_csv

from chatbot import Bot, ChatbotError
from chatbot.formats.export import WRITERS

CASES = FIXTURES / "reloads"
HOURS, PASSWORD = FAQ[0][0], FAQ[1][0]
STANDARD, EXPRESS = "How much is standard delivery?", "How much is express delivery?"


@pytest.fixture
def prices(tmp_path):
    return shutil.copy(CASES / "prices-1.csv", tmp_path / "faq.csv")


@pytest.fixture
def shop(prices, monkeypatch, tmp_path):
    monkeypatch.setenv("CHATBOT_BOT", str(tmp_path / "shop"))
    with Bot.open("shop", create=True) as opened:
        opened.load(prices)
        yield opened


def rewrite(path, *replacements, to=None):
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (to or path).write_text(text, encoding="utf-8")
    return to or path


def rewrite_rows(path, change):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = change(list(csv.DictReader(file)))
    return write_csv(path, [[row.get(name, "") for name in rows[0]] for row in rows], list(rows[0]))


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


def test_a_file_gone_from_a_folder_loses_its_rows(tmp_path):
    (folder := tmp_path / "faqs").mkdir()
    write_csv(folder / "a.csv", FAQ[:2])
    gone = write_csv(folder / "b.csv", FAQ[2:])
    bot = Bot.from_files(folder)
    gone.unlink()
    bot.load(folder, confirm=True)
    assert len(bot.answers()) == 2


@pytest.mark.parametrize("how", ["both there", "the first deleted", "copies in a folder"])
def test_files_with_the_same_questions_and_other_answers_are_both_kept(cli, tmp_path, how):
    (folder := tmp_path / "stores").mkdir()
    uk, us = (shutil.copy(CASES / f"{c}.csv", folder / f"store ({n}).csv") for n, c in enumerate(("uk", "us"), 1))
    if how != "copies in a folder":
        cli("load", uk, "--bot", "bot")
    if how == "the first deleted":
        uk.unlink()
    out = cli("load", folder if how == "copies in a folder" else us, "--bot", "bot").out
    assert "has two answers (store (1).csv row 2; store (2).csv row 2)" in out and "--replace" in out
    bot = Bot.open("bot")
    assert len(bot.answers()) == 10
    assert [bot.ask("How much is delivery?", topic=topic).answer[:2] for topic in ("UK", "US")] == ["UK", "US"]


def test_a_renamed_file_takes_its_own_place(cli, shop, prices, tmp_path):
    renamed = rewrite(prices, ("Nine to five.", "Ten to six."), to=tmp_path / "2027.csv")
    prices.unlink()
    assert "replaces faq.csv" in cli("load", renamed).out
    assert shop.ask("What are your hours?").id == 4 and not shop.answers("nine") and len(shop.sources()) == 1


@pytest.mark.parametrize("loaded_first", [False, True])
def test_replace_says_outright_which_file_goes(cli, refused, shop, loaded_first):
    shop.edit(2, add_questions=["price of next day shipping"])
    if loaded_first:
        cli("load", CASES / "prices-2.csv")
    assert "not one of the bot's files" in refused("load", CASES / "prices-2.csv", "--replace", "other.csv")
    assert "replaces faq.csv" in cli("load", CASES / "prices-2.csv", "--replace", "faq.csv").out
    assert shop.ask("price of next day shipping").answer == "It costs 15 pounds."
    assert len(shop.answers()) == 6 and len(shop.sources()) == 1


@pytest.mark.parametrize("column", ["public answer", "3", "C"])
def test_a_reload_remembers_its_columns_even_if_they_move(cli, refused, tmp_path, column):
    file = shutil.copy(CASES / "two-answer-columns.csv", tmp_path / "faq.csv")
    cli("load", file, "--answer-column", column, "--bot", "bot")
    rewrite_rows(file, lambda rows: [{"owner": "Sales", **row} for row in rows])
    cli("load", file, "--bot", "bot")
    with file.open(newline="") as table:
        (tmp_path / "next.tsv").write_text("".join("\t".join(row) + "\n" for row in csv.reader(table)))
    assert "like an earlier file" in cli("load", "next.tsv", "--bot", "bot").out
    assert "last loaded with" in refused("load", rewrite(file, ("public answer", "shown")), "--bot", "bot")
    assert {answer.text for answer in Bot.open("bot").answers()} == {"Delivery is 4 pounds.", "Within 30 days."}


@pytest.mark.parametrize("express", ["It costs 15 pounds.", "It costs 9 pounds."])
def test_a_price_rise_moves_no_id_or_phrasing(shop, prices, express):
    shop.edit(2, add_questions=["price of next day shipping"])
    shutil.copy(CASES / "prices-2.csv", prices)
    shop.load(rewrite(prices, ("It costs 15 pounds.", express)))
    assert [answer.questions for answer in shop.answers()[:2]] == [[STANDARD], [EXPRESS, "price of next day shipping"]]
    assert shop.ask("price of next day shipping").answer == express


def test_the_same_question_under_two_topics_keeps_to_its_topic(tmp_path):
    header, file = ("question", "answer", "topic"), tmp_path / "f.csv"
    bot = Bot.from_files(write_csv(file, [("How much?", "It is 4.", "UK"), ("How much?", "It is 9.", "US")], header))
    bot.load(write_csv(file, [("How much?", "It is 9.", "UK"), ("How much?", "It is 15.", "US")], header))
    assert [(answer.id, answer.details.topic) for answer in bot.answers()] == [(1, "UK"), (2, "US")]


def test_phrasings_follow_their_question_when_an_answer_splits(tmp_path):
    rows = [(STANDARD, "It is free."), ("Can I have it gift wrapped?", "It is free.")]
    bot = Bot.from_files(file := write_csv(tmp_path / "f.csv", rows))
    bot.edit(1, add_questions=["Do you do gift wrapping?"])
    for learned in ("can you wrap my gift", "what does delivery cost"):
        bot.review.good(learned, 1, owner=True)
    bot.load(write_csv(file, [rows[0], (rows[1][0], "It is 3 pounds.")]))
    for _ in range(2):
        assert [(answer.questions[1:], answer.learned) for answer in bot.answers()] == [
            ([], ["what does delivery cost"]),
            (["Do you do gift wrapping?"], ["can you wrap my gift"]),
        ]
        bot.load(file)


def test_an_answer_added_by_hand_belongs_to_no_file(shop, prices):
    number = shop.add("How long do refunds take?", "Within 30 days.")
    for change in (("Within 30", "Within 14"), ("Can I return an item?,Within 14 days.\n", "")):
        shop.load(rewrite(prices, change))
        reply = shop.ask("How long do refunds take?")
        assert (reply.id, reply.answer) == (number, "Within 30 days.")


def test_a_reworded_row_keeps_its_id_and_phrasings(tmp_path):
    rows = [("Can I return an item?", "Of course you can. Send it back within 30 days."), *FAQ[:2]]
    bot = Bot.from_files(file := write_csv(tmp_path / "f.csv", rows))
    bot.edit(1, add_questions=["I changed my mind"])
    bot.load(write_csv(file, [("What is your return policy?", "Send it back within 30 days."), *FAQ[:2]]))
    assert bot.answers()[0].questions == ["What is your return policy?", "I changed my mind"]


@pytest.mark.parametrize("how", ["rewritten", "file removed"])
def test_a_phrasing_that_loses_its_answer_is_named_and_offered_in_review(cli, shop, prices, how):
    shop.edit(3, add_questions=["I changed my mind"])
    shop.review.good("can I send it back", 3, owner=True)
    if how == "rewritten":
        out = cli("load", rewrite(prices, ("Can I return an item?,Within 30 days.", "Any refunds?,No."))).out
        assert '"I changed my mind" has lost its answer' in out and '"can I send it back"' in out
    else:
        assert "2 added or learned phrasings for review" in cli("remove", prices).out
    (item,) = shop.review.pending()
    shop.review.attach(item.id, number := shop.add("Do you give money back?", "Never."))
    assert [reply.id for reply in shop.ask_many(["I changed my mind", "can I send it back"])] == [number] * 2


@pytest.mark.parametrize("suffix", WRITERS)
def test_loading_an_export_doubles_nothing_and_loses_nothing(cli, shop, prices, suffix):
    shop.add("Is there parking?", "Behind the shop.")
    shop.review.good("when can I come", 4, owner=True)
    before, changes = shop.answers(), len(shop.history())
    cli("export", f"backup{suffix}")
    assert "0 added, 0 changed, 0 removed, 7 unchanged" in cli("load", f"backup{suffix}").out
    cli("load", prices)
    assert shop.answers() == before and len(shop.history()) == changes


def test_an_export_edited_in_a_spreadsheet_updates_the_bot(cli, tmp_path):
    (folder := tmp_path / "faqs").mkdir()
    write_csv(folder / "a.csv", FAQ[:2])
    write_csv(folder / "b.csv", FAQ[2:])
    bot = Bot.open("bot", create=True)
    bot.load(folder)
    bot.export("all.xlsx")
    book = openpyxl.load_workbook("all.xlsx")
    book.active["B4"] = "Use the app."  # One of this answer's two rows.
    book.active.append(["Is there parking?", "Behind the shop."])
    book.save("all.xlsx")
    assert "1 added, 1 changed, 0 removed, 5 unchanged" in cli("load", "all.xlsx", "--bot", "bot").out
    bot.load(folder)
    assert [reply.answer for reply in bot.ask_many([FAQ[2][0], FAQ[3][0]])] == ["Use the app."] * 2
    assert len(bot.answers()) == 7


def test_an_export_can_be_edited_and_loaded_again_and_again(shop, tmp_path):
    shop.export(out := tmp_path / "out.csv")
    rewrite_rows(out, lambda rows: [*rows, {"question": "Is there parking?", "answer": "Behind the shop."}])
    shop.load(rewrite(out, ("In Leeds.", "In York.")))
    shop.load(rewrite(out, ("In York.", "In Leeds."), ("Behind", "Under")))
    assert shop.ask("Where is the shop?").answer == "In Leeds."
    shop.load(rewrite(out, ("Under", "Beside"), to=tmp_path / "out (2).csv"))
    assert [(answer.id, answer.text) for answer in shop.answers("parking")] == [(7, "Beside the shop.")]


def test_an_old_export_reverses_nothing_newer(shop, tmp_path):
    shop.export(out := tmp_path / "out.csv")
    shop.edit(1, answer="It is free.")
    shop.remove(2)
    shop.add("Is there parking?", "Behind the shop.")
    shop.review.good("where do I find you", 5, owner=True)
    (report,) = shop.load(rewrite(out, ("In Leeds.", "In York."))).files
    assert report.changed == 1 and len(report.notes) == 2
    replies = shop.ask_many([STANDARD, "Is there parking?", "where do I find you"])
    assert [reply.answer for reply in replies] == ["It is free.", "Behind the shop.", "In York."]
    assert not shop.answers("express")


def test_rows_deleted_from_an_export_go_and_a_copied_row_is_a_new_answer(shop, tmp_path):
    shop.review.good("when can I come", 4, owner=True)
    shop.export(out := tmp_path / "out.csv")
    copied = {"question": "Is there parking?", "answer": "Behind the shop."}
    rewrite_rows(out, lambda rows: [*(row for row in rows if "Nine" not in row["answer"]), rows[0] | copied])
    with pytest.raises(ChatbotError, match="remove 2 of its 7"):
        shop.load(out)
    (report,) = shop.load(out, confirm=True).files
    assert (report.added, report.changed, report.removed, report.orphans) == (1, 0, 1, ["when can I come"])


def test_hiding_rows_or_columns_of_an_export_changes_nothing(shop):
    shop.review.good("when can I come", 4, owner=True)
    shop.export("out.xlsx")
    before, book = shop.answers(), openpyxl.load_workbook("out.xlsx")
    for hidden in (*(book.active.column_dimensions[c] for c in "CD"), *(book.active.row_dimensions[r] for r in (2, 6))):
        hidden.hidden = True
    book.save("out.xlsx")
    assert shop.load("out.xlsx").files[0].is_export and shop.answers() == before


def test_an_export_sorted_without_its_ids_changes_nothing(shop, tmp_path):
    shop.export(out := tmp_path / "out.csv")
    before = shop.answers()
    rewrite_rows(out, lambda rows: [a | {"export_id": b["export_id"]} for a, b in zip(rows, rows[::-1], strict=True)])
    shop.load(out)
    assert shop.answers() == before


def test_a_row_without_its_id_splits_off(shop, tmp_path):
    shop.edit(4, add_questions=["Are you open on Sundays?"])
    shop.export(out := tmp_path / "out.csv")
    split = {"answer": "Never on Sundays.", "export_id": ""}
    rewrite_rows(out, lambda rows: [row | split if "Sundays" in row["question"] else row for row in rows])
    assert not shop.load(out).files[0].orphans and not shop.review.pending()
    assert [reply.id for reply in shop.ask_many(["What are your hours?", "Are you open on Sundays?"])] == [4, 7]


def test_a_file_whose_whole_folder_is_missing_is_not_replaced(shop, prices, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    bot = Bot.from_files(shutil.copy(prices, drive / "uk.csv"))
    drive.rename(tmp_path / "unplugged")
    assert not bot.load(rewrite(prices, ("4 pounds", "5 dollars"))).files[0].replaces
    assert bot.load(tmp_path / "unplugged/uk.csv").files[0].replaces


def test_another_bots_export_is_an_ordinary_file(shop, tmp_path):
    other = Bot.from_files(CASES / "uk.csv")
    other.export("other.csv")
    shop.load("other.csv")
    assert len(shop.answers()) == 11 and shop.ask(STANDARD).answer == "It costs 4 pounds."
