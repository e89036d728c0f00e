import json
import os
import pty
import select
import stat
import subprocess
import sys
import time

import pytest
from conftest import ROOT, command, write_csv

from chatbot import Bot


class Terminal:
    """A real pseudo-terminal."""

    def __init__(self, arguments):
        self.master, child = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen(arguments, stdin=child, stdout=child, stderr=child, env=environment)
        self.seen = self.unread = ""
        os.close(child)

    def expect(self, text):
        deadline = time.monotonic() + 30
        while text not in self.unread:
            assert time.monotonic() < deadline, self.seen
            if select.select([self.master], [], [], 0.1)[0]:
                arrived = os.read(self.master, 65536).decode(errors="replace")
                self.seen, self.unread = self.seen + arrived, self.unread + arrived
        self.unread = self.unread.partition(text)[2]

    def type(self, keys, then=None):
        self.expect("\x1b[?2004h")  # Each prompt turns bracketed paste on.
        os.write(self.master, keys.encode())
        if then:
            self.expect(then)

    def press(self, key):
        self.expect("q quit")
        time.sleep(0.3)  # Reading a key first discards what was typed ahead.
        os.write(self.master, key.encode())


def test_a_transcript_through_the_real_loop(faq):
    said = "hello\nI forgot my password\nwho won the cup?\n/nope\nthanks\n/quit\nWhere is my order?\n"
    done = subprocess.run(
        [sys.executable, ROOT / "run_bot.py", faq], input=said, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == [
        "Hello! What would you like to know?",
        "Choose Forgot password.",
        "I have no answer to that.",
        "You're welcome.",
    ]
    assert done.stderr == "There is no command /nope; /help lists them.\n"


def test_only_a_bare_chat_falls_back_to_the_demo(cli, refused, monkeypatch):
    result = cli("chat", feed="can I bring my dog\n")
    assert "demo" in result.err and "Dogs on a lead" in result.out
    assert "no bot here" in refused("chat", "--bot", "missing")
    assert "no bot here" in refused("ask", "hello")
    monkeypatch.setenv("CHATBOT_BOT", "missing")
    assert "no bot here" in refused("chat")


def test_a_terminal_has_completion_history_and_shows_text_as_text(tmp_path):
    file = write_csv(tmp_path / "faq.csv", [("How do I write bold?", "Use [bold]x[/bold] :smile: \x1b]0;evil\x07now.")])
    terminal = Terminal(command("chat", file))
    terminal.type("how do I write bold\r", then="Use [bold]x[/bold] :smile: now.")
    terminal.type("\x1b[A\r", then="Use [bold]")
    terminal.type("half a line\x03/he", then="list the commands")
    os.write(terminal.master, b"\t\r")
    terminal.expect("Type a number")
    terminal.type("/teach Who are you? => A bot.\r", then="Learned.")
    terminal.type("\x04", then="Save")
    os.write(terminal.master, b"\r")
    terminal.expect("Saved")
    assert terminal.process.wait(30) == 0 and "evil" not in terminal.seen
    assert Bot.from_files("taught.csv").ask("who are you").answer == "A bot."
    assert not (tmp_path / "data").exists()


def test_review_takes_one_key_for_each_decision(bot):
    for question in ("Is there parking?", "Do you have wifi?", "Where did my stuff go?"):
        bot.review.teach(question, f"About: {question}")
    terminal = Terminal(command("review"))
    for key in "ruart":
        terminal.press(key)
    terminal.type("3\r")
    assert terminal.process.wait(30) == 0 and not bot.review.pending()
    assert bot.ask("Is there parking?").answer == "About: Is there parking?"
    assert bot.ask("Do you have wifi?").kind != "answer"
    assert bot.ask("Where did my stuff go?").id == 3


def test_why_shows_the_match_its_source_and_guards(cli, bot):
    bot.add("What does error 404 mean?", "Not found.")
    out = cli("chat", feed="track my parcel\n/why\nwhat does error 403 mean\n/why\n").out
    assert "Source: faq.csv, row 4" in out and "Closest: How can I track my parcel? (#3" in out and "Runner-up" in out
    assert "guard: a number or code differs" in out


def test_a_visitors_feedback_waits_for_review(cli, bot):
    before = bot.answers()
    cli(
        "chat", feed="I forgot my password\n/good\nis there parking\n/teach Behind the shop.\ntrack my parcel\n/wrong\n"
    )
    cli("learn", "--accept")
    assert bot.answers() == before
    assert {item.kind for item in bot.review.pending() if item.origin == "feedback"} == {"phrasing", "answer", "wrong"}


def test_the_owners_feedback_applies_at_once(cli, bot):
    bot.configure(caution=1)
    cli(
        "chat",
        "--owner",
        feed="I forgot my password\n1\nis there parking\n/teach Behind the shop.\nWhere is my order?\n/wrong\n",
    )
    assert bot.ask("I forgot my password").answer == "Choose Forgot password."
    assert bot.ask("Is there parking?").answer == "Behind the shop."
    assert bot.ask("Where is my order?").id != 3
    cli("chat", "--owner", feed="/teach Do you sell gift cards? => Not any more.\n")
    assert bot.ask("Do you sell gift cards?").answer == "Not any more."


def test_the_log_is_announced_private_masked_and_optional(cli, bot, tmp_path):
    cli("chat", "--no-log", feed="hello?\n")
    bot.ask("nor does Python log")
    assert not (tmp_path / "data").exists()
    assert "logged" in cli("chat", feed="do you have wifi? I am jo@mail.example\n").err
    assert "logged" not in cli("chat").err
    (log,) = (tmp_path / "data").rglob("*.jsonl")
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    assert json.loads(log.read_text())["messages"][0]["content"] == "do you have wifi? I am [email]"
    cli("learn")
    assert [item.kind for item in bot.review.pending()] == ["unanswered"]


@pytest.mark.parametrize("pick", ["2", "the second one", "How much does delivery cost?", "cost"])
def test_a_follow_up_is_picked_by_number_or_in_words(demo, pick):
    conversation = demo.conversation()
    assert "  2. How much does delivery cost?" in conversation.say("What delivery options do you have?").text
    assert "$4.90" in conversation.say(pick).text


def test_context_only_answers_are_reached_only_through_their_prompt(tmp_path):
    rows = [
        ("Is my printer broken?", "Is its light on?", "Yes\nNo", ""),
        ("Yes", "Restart the printer.", "", "yes"),
        ("No", "Plug the printer in.", "", "yes"),
        ("Is my router broken?", "Is it warm?", "Yes", ""),
        ("Yes", "Let the router cool.", "", "yes"),
    ]
    bot = Bot.from_files(write_csv(tmp_path / "f.csv", rows, ("question", "answer", "Follow-ups", "Context only")))
    conversation = bot.conversation()
    assert bot.ask("Yes").kind == "decline"
    said = [conversation.say(text).text for text in ("is my router broken", "yes", "is my printer broken", "7", "no")]
    assert said[1::3] == ["Let the router cool.", "Plug the printer in."] and "from 1 to 2" in said[3]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Do you do repairs?", "Where is your shop?", "Harbour Lane"),
        ("What are your opening hours?", "and on Sundays?", "11:00"),
        ("Do you sell gift cards?", "do they expire?", "three years"),
        ("Do you offer gift wrapping?", "how much is it?", "$3"),
    ],
)
def test_a_fragment_is_read_with_the_turn_before_and_a_full_question_is_not(demo, first, second, expected):
    conversation = demo.conversation()
    conversation.say(first)
    assert expected in conversation.say(second).text


def test_two_questions_get_two_answers_in_a_conversation_only(demo):
    message = "Can I bring my dog and where can I park?"
    assert [reply.question for reply in demo.conversation().say(message).replies] == [
        "Can I bring my dog?",
        "Where can I park my car?",
    ]
    assert len(demo.conversation().say("I forgot my password. How do I reset it?").replies) == 1
    assert demo.ask("hello").answer is None


def test_the_owners_wording_and_rows_win(bot):
    bot.configure(thanks="Any time.", decline="No idea, sorry.")
    bot.add("Hello", "Welcome to the shop!")
    said = [bot.conversation().say(text).text for text in ("thanks a lot!", "who won the cup", "hi there")]
    assert said == ["Any time.", "No idea, sorry.", "Welcome to the shop!"]
