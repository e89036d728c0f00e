import pytest
from conftest import FAQ, knowledge, log_of

from chatbot import Bot
from chatbot.files import DATA
from chatbot.learning.replies import substance

ASKED, REPLIED = "Is there parking?", "Behind the shop."


@pytest.mark.parametrize(
    "reply",
    ["Hi Anna! {} Let me know if you need anything else. ^RR", "Hello, thanks for writing. {}\nBest regards,\nSam"],
)
def test_greetings_and_sign_offs_are_dropped(reply):
    assert substance(reply.format(REPLIED)) == REPLIED


def test_learn_proposes_merges_ranks_and_adds_nothing_twice(cli, bot, tmp_path):
    log = log_of(
        tmp_path / "log.jsonl",
        (
            "hi",
            "Hello! How can I help?",
            "I am locked out",
            "Sorry to hear that! Just choose Forgot pasword. Have a nice day!",
            "thanks",
        ),
        (ASKED, REPLIED),
        ("Where can I park?", f"Hi Jo, {REPLIED.lower()}"),
        ("is there parking", REPLIED),
        ("Do you have wifi?",),
        ("do you have wifi here?", "Could you DM us?"),
    )
    log.write_text(log.read_text() + "{broken\n")
    assert "line 7: not valid JSON" in cli("learn", log).err
    expected = [("answer", 3, REPLIED), ("unanswered", 2, ""), ("phrasing", 1, "Choose Forgot password.")]
    assert [(item.kind, item.count, item.answer) for item in bot.review.pending()] == expected
    cli("learn", log, "--accept")
    assert [(item.kind, item.count, item.answer) for item in bot.review.pending()] == expected[:2]
    assert bot.ask("I am locked out").id == 2 and not bot.answers("parking")
    cli("review", "--accept", "answers")
    assert bot.ask("Where can I park?").answer == REPLIED


def test_a_rejection_is_remembered_and_undo_reverses_a_learn(cli, bot, tmp_path):
    before = knowledge(bot)
    bot.learn(first := log_of(tmp_path / "a.jsonl", ("I am locked out", FAQ[1][1]), (ASKED, REPLIED)), accept=True)
    bot.undo()
    assert knowledge(bot) == before and not bot.review.pending()
    assert bot.learn(first).pending == 2
    cli("review", "--reject", "all")
    bot.learn(log_of(tmp_path / "b.jsonl", ("i am locked out!", FAQ[1][1]), ("Any parking?", REPLIED)), accept=True)
    assert knowledge(bot) == before and not bot.review.pending()


def test_accept_holds_back_an_agents_wrong_answer(bot, tmp_path):
    report = bot.learn(
        log_of(tmp_path / "log.jsonl", ("how can I reset the password", "Cards and PayPal.")), accept=True
    )
    assert (report.accepted, report.held_back) == (0, 1) and bot.ask("how can I reset the password").id == 2


def test_a_reply_with_another_number_is_a_new_answer(bot, tmp_path):
    bot.learn(log_of(tmp_path / "log.jsonl", ("Any vouchers?", "Yes, from $25.")), accept=True)
    assert [item.kind for item in bot.review.pending()] == ["answer"]


def test_the_answer_after_a_holding_reply_is_found(bot, tmp_path):
    bot.learn(log_of(tmp_path / "log.jsonl", (ASKED, "Let me check, one moment.", "ok", REPLIED)))
    assert [(item.questions, item.answer) for item in bot.review.pending()] == [([ASKED], REPLIED)]


def test_an_answer_with_a_masked_part_is_not_accepted_in_bulk(cli, bot, tmp_path):
    bot.learn(log_of(tmp_path / "log.jsonl", ("Who fixes tents?", "Write to fix@shop.example about tents.")))
    assert "masked parts" in cli("review", "--accept", "all").err and not bot.answers("tents")


def test_nothing_personal_from_a_log_reaches_the_bots_files(bot, tmp_path):
    (tmp_path / "chat.txt").write_text(
        "1/2/24, 10:00 - Zofia Kowalczyk: Zofia here, why do I get error 4031? I am on 0171 2345678\n"
        "1/2/24, 10:01 - Sam: Zofia, the X200 needs a restart. I wrote to zk@mail.example.\n"
    )
    bot.learn("chat.txt", agents=["Sam"])
    stored = b"".join(path.read_bytes() for path in bot.folder.glob("bot.sqlite*"))
    assert b"error 4031" in stored and b"X200" in stored
    assert not any(secret in stored for secret in (b"Zofia", b"2345678", b"zk@"))


def test_the_sample_log_teaches_the_demo():
    bot = Bot.from_files(DATA / "demo.csv")
    assert bot.learn(DATA / "sample-log.jsonl", accept=True).accepted >= 4
    assert "sharpen" in bot.review.pending()[0].answer
