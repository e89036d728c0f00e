import json
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chatbot import ChatbotError
from chatbot.formats.logs.detection import read_log
from chatbot.learning.exchanges import assign_roles, exchanges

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
