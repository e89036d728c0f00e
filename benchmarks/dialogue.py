"""Fragments and full questions after another question, on the demo. The cases are model-written and model-labelled."""

import csv
from collections import Counter
from pathlib import Path

from common import header, row

from chatbot import Bot
from chatbot.files import DATA

if __name__ == "__main__":
    bot, totals, alone, in_context = Bot.from_files(DATA / "demo.csv"), Counter(), Counter(), Counter()
    with Path(__file__).with_name("fragments.csv").open(encoding="utf-8") as file:
        for case in csv.DictReader(file):
            conversation, kind = bot.conversation(), case["kind"]
            conversation.say(case["before"])
            given, single = conversation.say(case["message"]).replies[0].answer, bot.ask(case["message"]).answer
            totals[kind] += 1
            alone[kind] += case["expected"] in (single or "")
            in_context[kind] += case["expected"] in (given or "") if kind == "fragment" else given == single
    header("", "Cases", "Asked alone", "In the conversation")
    row("Fragments answered right", totals["fragment"], alone["fragment"], in_context["fragment"])
    row("Full questions answered as if alone", totals["full"], "", in_context["full"])
