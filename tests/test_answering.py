import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import FIXTURES, python, write_csv

from chatbot import Bot, ChatbotError
from chatbot.encoders import load_encoder
from chatbot.evaluation.scoring import right_at
from chatbot.files import DATA
from chatbot.index import building
from chatbot.index.forest import Forest, principal_components

LINES = list(dict.fromkeys(line for line in (DATA / "corpus.txt").read_text().split("\n") if 30 < len(line) < 200))


def bot_of(*pairs):
    bot = Bot.in_memory()
    bot.load(FIXTURES / "shop.csv")
    for question, answer in pairs:
        bot.add(question, answer)
    return bot


@pytest.mark.parametrize("encoder", ["skipthought", "sgns"])
def test_hard_cases(encoder):
    """Both files are model-written and model-labelled."""
    bot, failed = Bot.from_files(FIXTURES / "shop.csv", encoder=encoder), []
    with (FIXTURES / "shop-probes.csv").open(encoding="utf-8") as file:
        for probe in csv.DictReader(file):
            reply, answer = bot.ask(probe["question"]), probe["answer"]
            passed = {
                "answer": reply.answer == answer,
                "offer": answer in [reply.answer, *(candidate.answer for candidate in reply.suggestions)],
                "not": reply.answer != answer,
                "no-answer": reply.kind != "answer",
                "decline": reply.kind == "decline",
            }
            failed += [] if passed[probe["expect"]] else [probe["question"]]
    assert len(failed) <= 2, failed


@pytest.mark.parametrize(
    ("stored", "asked", "guard"),
    [
        ("How do I install version 11?", "how do I install version 12", "number"),
        ("Is there a table for four people?", "is there a table for 6 people", "number"),
        ("Do you have a branch in Berlin?", "do you have a branch in madrid", "name"),
        ("I was charged for the repair", "I was not charged for the repair", "negation"),
        ("How do I lock the door?", "how do I unlock the door", "opposite"),
        ("How do I import my contacts?", "how can I export my contacts", "opposite"),
        ("How do I convert PDF to Word?", "how to convert word to pdf", "direction"),
        ("What is the dose for adults?", "what is the dose for children", "swap"),
        ("Can I get a voucher within 30 days?", "can I get a voucher after 30 days", "opposite"),
        ("How do I send my records to another clinic?", "how do I send my records from another clinic", "direction"),
        ("Wie kann ich meinen Vertrag kündigen?", "Ich will meinen Vertrag nicht kündigen", "negation"),
        ("从北京到上海要多久", "从上海到北京要多久", "direction"),
        ("可以用支付宝付款吗", "可以用微信付款吗", "swap"),
        ("How do I water a cactus?", "my cactus was stolen", "subject"),
        ("孕妇能吃这个药", "孕妇不能吃这个药", "negation"),
        ("三号线的末班车是几点", "五号线的末班车是几点", "number"),
    ],
)
def test_a_doubtful_match_is_only_suggested(stored, asked, guard):
    reply = bot_of((stored, "Yes.")).ask(asked)
    assert (reply.kind, reply.candidates[0].question, reply.candidates[0].guard) == ("suggest", stored, guard)


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Is there a table for four people?", "is there a table for 4 people"),
        ("How do I open the garage door?", "I can't open the garage door"),
        ("孕妇能吃这个药吗", "孕妇能不能吃这个药"),
        ("三号线的末班车是几点", "3号线的末班车是几点"),
        ("Où est la bibliothèque municipale ?", "ou est la bibliotheque municipale svp"),
    ],
)
def test_harmless_differences_are_answered(stored, asked):
    assert bot_of((stored, "Yes.")).ask(asked).answer == "Yes."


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
    reply = bot_of(("Is it red?", "Yes."), ("is it RED", "No.")).ask("is it red")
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


def test_annoy_finds_what_exact_search_finds():
    encoder = load_encoder("sgns")
    vectors, queries = encoder.encode(LINES), encoder.encode([" ".join(line.split()[1:-2]) for line in LINES[:200]])
    forest = Forest(vectors, principal_components(vectors))
    assert forest.build(np.arange(len(vectors)), None)
    assert np.mean([(vectors @ query).argmax() in forest.nearest(query, 48) for query in queries]) >= 0.97


def test_a_bot_on_annoy_answers_as_one_that_scans(tmp_path, monkeypatch):
    file = write_csv(tmp_path / "large.csv", [(line, f"A{at}") for at, line in enumerate(LINES)])
    questions, scanning = [" ".join(line.split()[2:]) for line in LINES[:200]], Bot.from_files(file, encoder="sgns")
    monkeypatch.setattr(building, "ANNOY_FROM", 1000)
    Bot.open(tmp_path / "bot", create=True).load(file, encoder="sgns")
    assert list((tmp_path / "bot").rglob("*.ann"))
    first = [
        [reply.candidates[0].id for reply in bot.ask_many(questions)] for bot in (scanning, Bot.open(tmp_path / "bot"))
    ]
    assert np.mean(np.equal(*first)) >= 0.99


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


def test_a_sentence_transformers_model_serves_with_its_prompt(teacher, faq, tmp_path):
    shutil.copytree(teacher, tmp_path / "model")
    Bot.open("bot", create=True).load(faq, encoder="model")
    shutil.rmtree("model")
    assert Bot.open("bot").ask("do i return an item how").candidates[0].answer == "Use the prepaid label."
    assert load_encoder(teacher).prompt == "the "


def test_a_models_own_code_is_never_run(teacher, tmp_path):
    shutil.copytree(teacher, model := tmp_path / "model")
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: pass\n")
    modules = json.loads((model / "modules.json").read_text())
    modules[0]["type"] = "own.Module"
    (model / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ChatbotError):
        load_encoder(model)
    assert not (tmp_path / "ran").exists()


def test_answering_needs_no_training_library(faq):
    code = (
        "import sys; sys.modules.update(torch=None, numba=None, triton=None, scipy=None); import chatbot.cli as c; "
        "c.main(sys.argv[1:])"
    )
    assert python(code, "load", faq, "--bot", "bot").returncode == 0
    assert python(code, "ask", "--bot", "bot", "I forgot my password").stdout == "Choose Forgot password.\n"
    assert 'pip install ".[train]"' in python(code, "train", "sgns", faq, "--out", "model").stderr


def test_eval_names_the_misses_and_the_confused_answers(cli, bot, tmp_path):
    rows = [
        ("reset my password", "Choose Forgot password."),
        ("return an item", "Cards and PayPal."),
        ("who won the cup", ""),
    ]
    score = json.loads(cli("eval", write_csv(tmp_path / "test.csv", rows), "--json", "--plot", "p.svg").out)
    assert (score["in_scope"], score["top1"], score["out_of_scope_answered"]) == (2, 0.5, 0)
    assert score["misses"][0]["question"] == "return an item"
    assert "return an item" in score["confused"][0]["other"] and "<svg" in (tmp_path / "p.svg").read_text()
    assert "Top-1 50.0%" in cli("eval", "test.csv").out


def test_eval_without_a_file_really_leaves_each_phrasing_out():
    score = bot_of((["zebra crossing", "quantum physics"], "Unrelated.")).evaluate()
    assert score.in_scope == 4 and score.answered_right <= 0.5


def test_right_at_90_cannot_split_a_tie():
    assert right_at(0.9, np.array([0.9, 0.8, 0.5, 0.5]), np.array([True, True, True, False]), 4) == 0.5
