"""One visitor's words never reach another. The orders-* fixtures are model-written."""

import json
import shutil

import pytest
from conftest import FAQ, FIXTURES, files_of, log_of, write_csv

from chatbot import Bot
from chatbot.encoders.folder import read_model
from chatbot.files import DATA
from chatbot.formats.export import WRITERS
from chatbot.text.privacy.rare_words import Census, RareWords

TRACKING = FAQ[2][1]
PERSONAL = "has the package for Zofia Brandt left yet"


def shown_to_a_visitor(bot, *questions):
    """Every text in the replies, at a caution that answers and at one that only suggests."""
    shown = []
    for caution in (0.05, 1):
        bot.configure(caution=caution)
        shown += [json.dumps(bot.ask(question).to_dict(), ensure_ascii=False) for question in questions]
        shown += [bot.conversation().say(question).text for question in questions]
    return "\n".join(shown)


def test_no_detail_of_a_log_is_in_any_reply_export_or_copy(cli, tmp_path):
    bot, log = Bot.open("bot", create=True), FIXTURES / "orders-log.jsonl"
    bot.load(FIXTURES / "orders-faq.csv")
    assert bot.learn(log, accept=True).accepted > 3
    cli("review", "--accept", "all", "--bot", "bot")
    bot.export("out.csv")
    bot.copy("copy")
    asked = [json.loads(line)["messages"][0]["content"] for line in log.read_text(encoding="utf-8").splitlines()]
    copied = Bot.open("copy")
    texts = [shown_to_a_visitor(bot, *asked), str(copied.answers()), str(copied.settings())]
    texts += [line.rpartition(",")[0] for line in (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()]
    details = (FIXTURES / "orders-details.txt").read_text(encoding="utf-8").splitlines()
    assert [detail for detail in details if detail.lower() in "\n".join(texts).lower()] == []


def test_a_phrasing_taken_without_review_leaves_no_rare_word_in_the_bots_files(bot, tmp_path):
    asked = "my order for Quenby has not arrived, how can I track it"
    assert bot.learn(log_of(tmp_path / "log.jsonl", (asked, TRACKING)), accept=True).accepted == 1
    assert "how can I track it" in bot.answers("track")[0].learned[0] and b"Quenby" not in files_of(bot.folder)


@pytest.mark.parametrize(("speakers", "kept"), [(("Al", "Bo", "Cy"), True), (("Al", "Al", "Al"), False)])
def test_a_rare_word_stays_if_three_different_people_used_it(bot, tmp_path, speakers, kept):
    asked = ("can I track my consignment", "where is my consignment order", "track the consignment for me")
    dialogues = (f"{speaker}: {said}\nSam: {TRACKING}\n" for speaker, said in zip(speakers, asked, strict=True))
    (tmp_path / "chat.txt").write_text("\n".join(dialogues))
    bot.learn("chat.txt", agents=["Sam"])
    bot.learn(accept=True)  # Without the log at hand.
    assert bool(bot.answers("consignment")) == kept


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("my order for Mark White is late", "my order for is late"),
        ("can I order with diabetes", "can I order with"),
        ("take my parcels to flat 4b, elm.row@post", "take my parcels to"),
        ("我的订单送到朝阳区", "我的订单"),
        ("order for sarah smith", "order for"),
        ("can sarah order with Apple Pay", "can sarah order with Apple Pay"),
        ("my order [number] is late", "my order is late"),
    ],
)
def test_rare_words_are_dropped_in_any_language(said, left):
    census = Census()
    for person, surname in enumerate("jones patel chen ali kim silva novak okoro".split()):
        census.add(person, f"sarah {surname} and mr smith use Apple Pay")
    assert RareWords(["Where is my order or parcel?", "我的订单在哪里"]).dropped_from(said, census.shared) == left


def test_a_learned_phrasing_is_matched_and_never_shown(cli, bot):
    bot.review.good(PERSONAL, 3, owner=True)
    assert bot.ask(PERSONAL).question == "Where is my order?"
    assert "Zofia" not in shown_to_a_visitor(bot, "has the package left yet", PERSONAL)
    assert "Zofia" not in cli("chat", feed="has the package left yet\n/why\n1\n/why\n").out
    bot.edit(3, remove_questions=[FAQ[2][0], FAQ[3][0]])
    assert bot.ask(PERSONAL).question == TRACKING
    bot.edit(3, add_questions=[PERSONAL])
    assert bot.ask(PERSONAL).question == PERSONAL


def test_of_a_new_answers_questions_only_the_approved_one_is_shown(bot, tmp_path):
    asked = ("Can Quenby park behind the shop?", "Can I park behind the shop?")
    bot.learn(log_of(tmp_path / "log.jsonl", *((question, "Yes, park behind the shop.") for question in asked)))
    (item,) = bot.review.pending()
    bot.review.accept(item.id)
    assert bot.ask(asked[0]).question == asked[1] and "Quenby" not in shown_to_a_visitor(bot, "can Quenby park")


def test_a_question_accepted_unread_is_shown_only_if_it_has_no_rare_word(cli, bot):
    bot.review.teach("Can Quenby Finch collect my parcel?", "Yes, anyone can collect it.")
    bot.review.teach("Do you sharpen knives?", "We sharpen knives on Mondays.")
    bot.review.teach("Quenby Finch?", "Ask at the desk.")
    assert "Left 1 proposal" in cli("review", "--accept", "answers").err
    assert [answer.title for answer in bot.answers()[6:]] == ["Yes, anyone can collect it.", "Do you sharpen knives?"]
    assert not bot.answers("Quenby")


def test_an_export_without_its_marks_approves_nothing(bot, tmp_path):
    bot.review.good(PERSONAL, 3, owner=True)
    bot.load(write_csv(tmp_path / "bare.csv", [(p, a.text) for a in bot.answers() for p in a.phrasings]))
    assert not any(PERSONAL in answer.questions for answer in bot.answers())


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_export_keeps_the_mark(bot, suffix):
    bot.review.good(PERSONAL, 3, owner=True)
    bot.review.good("when can Zofia come", 1, owner=True)
    bot.edit(1, remove_questions=[FAQ[0][0]])
    bot.export(f"out{suffix}")
    other = Bot.from_files(f"out{suffix}")
    assert [(a.questions, a.learned) for a in other.answers()] == [(a.questions, a.learned) for a in bot.answers()]
    other.edit(3, remove_questions=[PERSONAL])
    other.load(f"out{suffix}")
    assert not other.answers("Brandt")


def test_an_export_that_has_lost_its_learned_column_shows_no_more(bot, tmp_path):
    bot.review.good(PERSONAL, 3, owner=True)
    bot.export(out := tmp_path / "out.csv")
    out.write_text(out.read_text().replace(",learned,", ",notes,"))
    bot.load(out)
    assert bot.answers("Zofia")[0].learned == [PERSONAL]


@pytest.mark.parametrize("fixture", ["bot-1-reviewed", "bot-1-copied"])
def test_a_bot_of_format_1_no_longer_shows_visitors_questions(tmp_path, fixture):
    bot = Bot.open(shutil.copytree(FIXTURES / fixture, tmp_path / "old"))
    (parking,) = bot.answers("parking")
    assert (parking.questions, parking.learned) == (["Is there parking?"], ["Is there parking for Quenby?"])
    assert "Quenby" not in shown_to_a_visitor(bot, "Is there parking for Quenby?", "where is the order for Quenby")
    while any(not change.undone for change in bot.history()):
        bot.undo()
        assert not any("Quenby" in question for answer in bot.answers() for question in answer.questions)


def test_what_the_owner_types_is_never_masked(cli, bot):
    taught = "/teach Is part 4471902 in stock? => Yes.\n/teach Is part 5582013 in stock? => No.\n"
    cli("chat", "--owner", feed=taught)
    assert [(answer.questions, answer.text) for answer in bot.answers("part")] == [
        (["Is part 4471902 in stock?"], "Yes."),
        (["Is part 5582013 in stock?"], "No."),
    ]


@pytest.fixture
def chats(tmp_path):
    lines = (DATA / "corpus.txt").read_text().split("\n")[:300]
    chatter = [(f"{line} consignment", f"{line} {at}") for at, line in enumerate(lines * 3) if line]
    return log_of(tmp_path / "chats.jsonl", *chatter, ["it is for quenby at home"] * 20)


@pytest.mark.parametrize("public", [False, True])
def test_an_encoder_trained_on_conversations_has_no_one_persons_words(cli, chats, tmp_path, public):
    cli("train", "sgns", chats, "--words", "--dim", 8, "--epochs", 1, "--out", "model", *["--public"] * public)
    vocabulary = read_model(tmp_path / "model").tokenizer.vocabulary
    assert "consignment" in vocabulary and ("quenby" in vocabulary) == public


def test_retraining_on_a_log_adds_no_one_persons_words(cli, chats, corpus, tmp_path, monkeypatch):
    from chatbot.training import tuning

    tuned = []
    monkeypatch.setattr(tuning, "tuned", lambda model, groups, *_: tuned.append((model, groups)) or model)
    cli("train", "sgns", corpus, "--words", "--dim", 8, "--epochs", 1, "--out", "own")
    bot = Bot.from_files(DATA / "demo.csv", encoder="own")
    bot.review.good(PERSONAL, 1, owner=True)
    bot.retrain(chats, test=write_csv(tmp_path / "test.csv", [(a.title, a.text) for a in bot.answers()]))
    model, groups = tuned[-1]
    assert "consignment" in model.tokenizer.vocabulary and "quenby" not in model.tokenizer.vocabulary
    assert "zofia" not in str(groups) and any(text.endswith("left yet") for text in groups[0])
