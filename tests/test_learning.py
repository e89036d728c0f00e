import json
import shutil
import zipfile
from random import Random

import pytest
from conftest import FAQ, knowledge, log_of, write_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chatbot import Bot, ChatbotError
from chatbot.files import DATA
from chatbot.formats.logs.detection import read_log
from chatbot.learning.exchanges import assign_roles, exchanges
from chatbot.learning.replies import substance

ASKED, REPLIED = "Is there parking?", "Behind the shop."


def read_exchanges(path, *agents, private=False):
    log = read_log(path, private)
    assign_roles([log], agents)
    return [(exchange.question, exchange.reply) for exchange in exchanges(log)]


LOGS = {
    "sharegpt.json": json.dumps(
        [{"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": REPLIED}]}]
    ),
    "ios.txt": (
        "[8/15/23, 9:12:33\u202fAM] Al: \u200eimage omitted\n[8/15/23, 9:12:34 AM] Al: hi\n[8/15/23, 9:12:35 AM] "
        f"Al: Is there\nparking?\n[8/15/23, 9:13:00 AM] Sam: {REPLIED}"
    ),
    "android.txt": (
        "20.01.19, 11:22 - You were added\r\n20.01.19, 11:23 - Al: Is there\r\n20.01.19, 11:24 - Al: "
        f"parking?\r\n20.01.19, 11:25 - Sam: {REPLIED}"
    ),
    "plain.txt": f"Al: {ASKED}\nSam: {REPLIED}\n",
    "telegram.json": json.dumps(
        {
            "messages": [
                {"id": 1, "type": "service", "date": "x"},
                {"id": 2, "type": "message", "from": "Al", "text": ["Is there ", {"type": "bold", "text": "parking?"}]},
                {"id": 3, "type": "message", "from": "Sam", "text": REPLIED, "reply_to_message_id": 2},
            ]
        }
    ),
    "discord.json": json.dumps(
        {
            "guild": {},
            "messages": [
                *[{"id": "1", "content": ASKED, "author": {"name": "al"}}] * 2,
                {"id": "2", "content": REPLIED, "author": {"name": "sam", "nickname": "Sammy"}},
            ],
        }
    ),
    "transcript.csv": f"Ticket ID;Sender;Message\n1;Customer;{ASKED}\n2;Agent;Anyone there\n1;Agent;{REPLIED}\n",
    "linked.csv": (
        f"tweet_id,author_id,inbound,text,in_response_to_tweet_id\n2,Sam,False,@17 {REPLIED},1\n1,17,True,@Sam "
        f"{ASKED},\n"
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_every_log_format_gives_the_same_exchange(tmp_path, name):
    (tmp_path / name).write_bytes(LOGS[name].encode())
    agents = [] if name in ("sharegpt.json", "transcript.csv") else ["sam"]
    assert read_exchanges(tmp_path / name, *agents) == [(ASKED, REPLIED)]


@pytest.mark.parametrize("name", LOGS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.integers(0, 200), st.integers(0, 20), st.text('",:\n[]{}1a', max_size=4))
def test_a_mangled_log_is_read_or_refused_but_never_crashes(tmp_path, name, start, cut, filler):
    (tmp_path / name).write_bytes((LOGS[name][:start] + filler + LOGS[name][start + cut :]).encode())
    try:
        assert all(question for question, _ in read_exchanges(tmp_path / name, "sam"))
    except ChatbotError as error:
        assert name in str(error)


def test_slack_threads_span_days_and_private_channels_stay_out(tmp_path):
    files = {
        "users.json": [{"id": "U1", "name": "al"}, {"id": "U2", "name": "sam", "real_name": "Sam Oduya"}],
        "channels.json": [{"name": "help"}],
        "help/2025-01-01.json": [
            {"user": "U1", "text": ASKED, "ts": "1", "thread_ts": "1"},
            {"user": "U1", "text": "joined", "ts": "2", "subtype": "channel_join"},
        ],
        "help/2025-01-02.json": [{"user": "U2", "text": REPLIED, "ts": "3", "thread_ts": "1"}],
        "D01234567/2025-01-01.json": [{"user": "U1", "text": "What is my pay?", "ts": "4"}],
    }
    with zipfile.ZipFile(tmp_path / "slack.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))
    shutil.unpack_archive(tmp_path / "slack.zip", tmp_path / "slack")
    assert (
        read_exchanges(tmp_path / "slack.zip", "sam")
        == read_exchanges(tmp_path / "slack", "Sam Oduya")
        == [(ASKED, REPLIED)]
    )
    assert ("What is my pay?", "") in read_exchanges(tmp_path / "slack", "sam", private=True)


def test_unmarked_roles_and_unknown_formats_are_refused(refused, bot, tmp_path):
    (tmp_path / "chat.txt").write_text(LOGS["android.txt"])
    (tmp_path / "notes.txt").write_text("Just some notes.")
    assert "--agent NAME. The speakers: Al (2), Sam (1)" in refused("learn", "chat.txt")
    assert "not a chat log" in refused("learn", "notes.txt")
    assert len(bot.history()) == 1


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


def test_retrain_switches_only_to_a_better_encoder_and_undo_goes_back(cli, tmp_path):
    cli("train", "sgns", DATA / "corpus.txt", "--out", "weak", "--dim", 4, "--epochs", 1)
    bot, rows = (
        Bot.open("bot", create=True),
        [(a.phrasings, a.text) for a in Bot.from_files(DATA / "demo.csv").answers()],
    )
    bot.load(
        write_csv(tmp_path / "demo.csv", [(q, text) for phrasings, text in rows for q in phrasings]), encoder="weak"
    )
    weak = bot.settings().encoder
    assert "now uses it" in cli("retrain", "--bot", "bot", "--encoder", "skipthought").out
    assert bot.settings().encoder == "skipthought" and bot.ask("I have forgotten the password").kind == "answer"
    assert "old one stays" in cli("retrain", "--bot", "bot", "--encoder", "weak").out
    bot.undo()
    assert bot.settings().encoder == weak


@pytest.mark.parametrize("encoder", ["skipthought", "own"])
def test_retrain_tunes_a_copy_that_moves_with_the_bot(cli, corpus, tmp_path, encoder):
    """Each answer goes by several nouns that no encoder could know to belong together."""
    nouns = "lamp river violin carrot tiger hammer cloud pillow rocket garden mirror bottle".split()
    frames = [
        f"{start} {{}} {end}"
        for start in ("where is the", "i need a", "tell me about the")
        for end in ("", "today", "for us")
    ]
    rows = [
        (frame.format(noun), f"T{at % 3}") for at, noun in enumerate(nouns) for frame in Random(at).sample(frames, 4)
    ]
    tests = sorted({(frame.format(noun), f"T{at % 3}") for at, noun in enumerate(nouns) for frame in frames} - {*rows})
    cli("train", "sgns", corpus, "--out", "own", "--dim", 32, "--epochs", 5, "--threads", 1)
    cli("load", write_csv(tmp_path / "jargon.csv", rows), "--bot", "bot", "--encoder", encoder)
    cli("config", "caution", 0.97, "--bot", "bot")  # Leaves room to do better.
    test = write_csv(tmp_path / "test.csv", [*tests, ("who won the cup", "")])
    report = json.loads(cli("retrain", DATA / "sample-log.jsonl", "--bot", "bot", "--test", test, "--json").out)
    assert report["old"]["out_of_scope"] == 1 and report["switched"]
    assert report["new"]["answered_right"] > report["old"]["answered_right"]
    assert Bot.open(shutil.move("bot", "moved")).evaluate(test).answered_right == report["new"]["answered_right"]


def test_with_too_little_to_compare_on_retrain_says_so(cli, bot):
    assert "Too little" in cli("retrain").out and bot.settings().encoder == "skipthought"
