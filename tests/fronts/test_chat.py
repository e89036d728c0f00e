import json
import os
import pty
import select
import stat
import subprocess
import sys
import time

from conftest import FAQ, ROOT, command, write_csv

from chatbot import Bot
from chatbot.fronts.chat import GUARDS


class Terminal:
    """A real pseudo-terminal."""

    def __init__(self, arguments):
        self.master, child = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "PROMPT_TOOLKIT_NO_CPR": "1"}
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
        "Q: How do I reset my password?",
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


def test_a_terminal_formats_an_answer_and_highlights_its_passage(tmp_path):
    address = "https://museum.example/" + "very-long/" * 12
    answer = f"Entry is **free** &amp; easy.\nLockers take a `two` euro coin.\nPlease see [the map]({address})."
    terminal = Terminal(command("chat", write_csv(tmp_path / "faq.csv", [("How do I plan my visit?", answer), *FAQ])))
    terminal.type("do the lockers take a euro coin\r", then="Q: How do I plan my visit?")
    for shown in ("Entry is \x1b[1mfree\x1b[0m & easy.", "\x1b[7mLockers take a ", address):
        terminal.expect(shown)
    terminal.type("\x04")
    assert terminal.process.wait(30) == 0 and "\x1b]8" not in terminal.seen


def test_only_the_owner_can_recall_logged_messages(cli, bot):
    cli("chat", feed="I forgot my password\n")
    for arguments, recalled in ((["--owner"], True), ([], False)):
        terminal = Terminal(command("chat", *arguments))
        terminal.type("\x1b[A\r")
        terminal.type("Where is my order?\r", then="choose Track")
        terminal.type("\x04")
        assert terminal.process.wait(30) == 0 and ("Choose Forgot password" in terminal.seen) == recalled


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


def test_why_names_a_guard_that_it_has_no_words_for(cli, bot, monkeypatch):
    monkeypatch.delitem(GUARDS, "number")
    bot.add("What does error 404 mean?", "Not found.")
    assert "guard: number)" in cli("chat", feed="what does error 403 mean\n/why\n").out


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
        feed="I forgot my password\nyes\nis there parking\n/teach Behind the shop.\nWhere is my order?\n/wrong\n",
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
