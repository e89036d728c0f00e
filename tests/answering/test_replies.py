import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import python, shop_with, write_csv

from chatbot import Bot


def test_typos_padding_and_capitals_change_nothing(demo):
    plain = demo.ask("how long does a refund usually take")
    for variant in (
        "HOW LONG DOES A REFUDN USUALLY TAKE",
        "Hi there! Quick question: how long does a refund usually take? Thanks!",
    ):
        assert demo.ask(variant) == plain
    assert plain.kind == "answer"


@pytest.mark.parametrize("text", ["", "   ", "🙂🙂", "?!", "\x00\x1b[2J", "\ud800", "refund " * 2000])
def test_empty_odd_or_huge_input_is_declined(demo, text):
    reply = demo.ask(text)
    assert reply.kind == "decline" and (reply.note is not None) == (len(text) > 2000)


def test_a_question_with_two_answers_gets_the_first_loaded():
    reply = shop_with(("Is it red?", "Yes."), ("is it RED", "No.")).ask("is it red")
    assert (reply.answer, reply.confidence, reply.candidates[1].answer) == ("Yes.", 1, "No.")


def test_json_output_has_the_documented_shape(cli, bot, faq):
    one = json.loads(cli("ask", "--json", "track my parcel").out)
    assert (
        one["kind"] == "answer" and one["answer"] == one["candidates"][0]["answer"] == "Open Orders and choose Track."
    )
    assert one["source"] == {"file": str(faq), "place": "row 4", "link": None}
    assert len({candidate["answer"] for candidate in one["candidates"]}) == len(one["candidates"]) > 1
    many = [
        json.loads(line) for line in cli("ask", "--json", feed="track my parcel\n\nwho won the cup").out.splitlines()
    ]
    assert [(reply["kind"], reply["answer"]) for reply in many] == [("answer", one["answer"]), *[("decline", None)] * 2]


def test_batches_and_threads_give_the_same_replies(demo):
    questions = ["where can I park", "is postage free", "can I pay monthly", "zzz", "return a present"] * 8
    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(demo.ask, questions))
    for one, batched in zip(threaded, demo.ask_many(questions), strict=True):
        assert (one.kind, one.answer, one.confidence) == (
            batched.kind,
            batched.answer,
            pytest.approx(batched.confidence, abs=1e-3),
        )


def test_caution_synonyms_and_topics(cli, refused, bot):
    assert bot.ask("when are you open").kind == "answer"
    cli("config", "caution", "1")
    assert bot.ask("when are you open").kind == "suggest"
    cli("config", "caution", "normal")
    assert bot.ask("do you sell zorbs").kind != "answer"
    cli("config", "synonyms", "gift card, zorb")
    assert bot.ask("do you sell zorbs").answer == "Yes, from $10."
    bot.add("What are the opening hours of the cafe?", "From noon.", topic="Cafe")
    assert cli("ask", "--topic", "cafe", "What are your opening hours?").out.count("nine") == 0
    assert [c.answer for c in bot.ask("opening hours", topic="Cafe").candidates] == ["From noon."]
    assert "Cafe" in refused("ask", "--topic", "bar", "hours")
    assert "caution must be" in refused("config", "caution", "lots")


def test_another_language_is_matched_by_spelling_and_says_so(cli, tmp_path):
    rows = [("如何修改收货地址？", "甲"), ("可以开发票吗？", "乙"), ("退货需要多长时间？", "丙")]
    assert "multilingual" in cli("load", write_csv(tmp_path / "zh.csv", rows), "--bot", "bot").err
    assert [reply.answer for reply in Bot.open("bot").ask_many(["退货需要多久时间", "今天天气怎么样"])] == ["丙", None]


def test_answering_needs_no_training_library(faq):
    code = (
        "import sys; sys.modules.update(torch=None, numba=None, triton=None, scipy=None); import chatbot.cli as c; "
        "c.main(sys.argv[1:])"
    )
    assert python(code, "load", faq, "--bot", "bot").returncode == 0
    assert python(code, "ask", "--bot", "bot", "I forgot my password").stdout == "Choose Forgot password.\n"
    assert 'pip install ".[train]"' in python(code, "train", "sgns", faq, "--out", "model").stderr
