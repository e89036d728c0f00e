"""The cases are model-written and model-labelled."""

import csv
import time

import pytest
from conftest import FIXTURES
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Bot
from chatbot.answering.pipeline import Pipeline
from chatbot.answering.verify import literals
from chatbot.encoders import load_encoder
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.settings import BotSettings
from chatbot.text import english

OTHERS = ["Where is my order?", "How do I reset my password?", "What are your opening hours?"]


def pipeline_of(phrasings, answer="Yes.", synonyms=()):
    answers = [Answer(1, answer, phrasings), *(Answer(n, text, [text]) for n, text in enumerate(OTHERS, 2))]
    return Pipeline.over(answers, load_encoder("skipthought"), BotSettings(synonyms=list(synonyms)))


def failed_check(stored, asked, answer="Yes.", synonyms=()):
    (reply,) = pipeline_of(stored.split(" | "), answer, synonyms).replies([asked])
    (guard,) = (candidate.guard for candidate in reply.candidates if candidate.id == 1)
    return guard if guard in literals.CHECKS else None


def pairs(table):
    return [line.strip().split(" / ") for line in table.strip().splitlines()]


OTHER_NUMBERS = """
    Does it work at -20 C? / does it work at 20 C
    Does it work at 20 degrees? / does it work at minus twenty degrees
    Is 2.5 ml enough? / is 25 ml enough
    Is 5 ml enough? / is .5 ml enough
    Is 2,5 ml enough? / is 5,2 ml enough
    Can I send 1,500 euros? / can I send 1.5 euros
    Is 5 mg too much? / is 5 g too much
    Can I return it after 3 days? / can I return it after 3 weeks
    Does it run on Python 3.10? / does it run on python 3.1
    How do I upgrade from version 7 to 8? / how do I upgrade from version 8 to 7
    Can I take 4 tablets every 6 hours? / can I take 6 tablets every 4 hours
    Is shipping free for parcels < 5 kg? / is shipping free for parcels > 5 kg
    Is there a discount for at least 10 seats? / is there a discount for at most 10 seats
    Is delivery free over $50? / is delivery free under $50
    Is delivery free for an order over $50? / is delivery free for an order of $30
    Can I bring one guest? / can I bring three guests
    Is the third lesson free? / is the 1st lesson free
    When is the second payment due? / when is the first payment due
    Can I take it once a day? / can I take it twice a day
    Is there a room for twenty-five people? / is there a room for twenty people
    Are you open at 7 am? / are you open at 7pm
    What does error 502 mean? / I keep seeing a 503
    What is hepatitis B? / what is hepatitis c
    WHAT IS HEPATITIS B? / WHAT IS HEPATITIS A?
    Where can I park in zone C? / where can i park in zone a
    Is gate A open? / is gate e open
    What is type II diabetes? / what is type I diabetes
    How do I clean the D drive? / how do I clean the C drive
    Can O- donors give plasma? / can O+ donors give plasma
    Is there a client for F#? / is there a client for C#
    Is there a C++ library? / is there a C library
    How do I reset the RX-70? / how do I reset the TX70
    Does the case fit the iPhone 6s? / does the case fit the iphone 6
    一号线的末班车是几点 / 二号线的末班车是几点
    订单超过100元包邮吗 / 订单低于100元包邮吗
"""
OTHER_NAMES = """
    How heavy is the Osprey 12? / how heavy is the osprey 12 mini
    How heavy is the Osprey 12 Carbon? / how heavy is the osprey 12
    Does it fit the iPad Air? / does it fit the ipad
    Does it fit the Galaxy S21? / does it fit the galaxy s21+
    Do you deliver to Norway? / can I get delivery to Portugal
    Do you deliver to Norway? / do you deliver to the US
    Does it sync with Zendrix? / Does it sync with Quillio?
    Are you open on Monday? / are you open on tuesday
"""
LOOK_ALIKES = """
    What are the side effects of hydroxyzine? / what are the side effects of hydralazine
    What is the dose of citalopram? / how much escitalopram should I take
    What causes hyperglycemia? / what causes hypoglycemia
    What does lactose do? / what does lactase do
    Where is the office of Anna Halvorsen? / Where is the office of Anna Halvorson?
    Is Dr Marten in today? / Is Dr Martin in today?
    Do you deliver to Austria? / do you deliver to australia
    How do I connect to the intranet? / how do I connect to the internet
    Where do I find the customs number? / where do I find the customer number
    How do I share my experiment? / how do I share my experience
"""
HARMLESS = """
    Can I bring one guest? / can I bring 1 guest
    Is 2.5 ml enough? / is 2,50ml enough
    Can I send 1,500 euros? / can I send one thousand five hundred euros
    Is 0.5 ml enough? / is .5 ml enough
    Can I send $2,000? / can I send 2k
    Is the third lesson free? / is the 3rd lesson free
    Does it work at -20 C? / does it work at minus 20 C
    Can I return it after 14 days? / can I return it after two weeks
    Are you open at 7 pm? / are you open at 19:00
    Is delivery free for orders > 50? / is delivery free for orders of at least 50
    Is delivery free for an order over $50? / is delivery free for an order of $80
    Is there a class for children aged 5 to 11? / is there a class for children aged 7
    How do I upgrade from version 7 to 8? / how do I upgrade to 8 from version 7
    What is the difference between 4G and 5G? / what is the difference between 5g and 4g
    How do I reset the RX-70? / how do I reset the rx 70
    How long does a COVID-19 test take? / does a covid test take 2 days
    Which of the 2 plans is cheaper? / which one is cheaper of the plans
    Is there a 30 second delay? / is there a delay of 30 seconds
    Which vitamin D should I take? / which vitamin I should take
    Does plan B suit families? / is the plan a good fit for families
    Can O- donors give plasma? / can o negative donors give plasma
    How heavy is the Osprey 12 Pro? / weight of the osprey 12 pro
    What is the daily limit? / what is the daily max
    Do you deliver to the UK? / do you deliver to Britain
    Do you deliver to Sweden? / do you deliver to Swedish addresses
    Does it work with Microsoft Word? / does it work with MS Word
    What are the side effects of hydroxyzine? / what are the side effects of hydroxizine
    What are the side effects of amoxicillin? / what are the side effects of amoxycilin
    How do I treat diarrhea? / how do I treat diarrhoea
    Where are my favorites? / where are my favourites
    Where can I get a vaccine? / where can I get a vaccination
    How do I get a receipt? / how do I get a reciept
"""


@pytest.mark.parametrize(
    ("stored", "asked", "check"),
    [
        (*pair, check)
        for table, check in [(OTHER_NUMBERS, "number"), (OTHER_NAMES, "name"), (LOOK_ALIKES, "look-alike")]
        for pair in pairs(table)
    ],
)
def test_another_literal_fails_its_check(stored, asked, check):
    assert failed_check(stored, asked) == check


@pytest.mark.parametrize(("stored", "asked"), pairs(HARMLESS))
def test_the_same_literal_in_other_words_passes(stored, asked):
    assert failed_check(stored, asked) is None


@pytest.mark.parametrize(
    ("stored", "asked", "answer", "check"),
    [
        ("Does it run on Windows 10?", "does it run on windows 11", "Yes, and on 11.", None),
        ("Do you deliver to Norway?", "do you deliver to Portugal", "Yes, and to Portugal.", None),
        ("How heavy is the Osprey 12?", "how heavy is the osprey 12 mini", "2 kg; the Osprey 12 Mini is 1 kg.", None),
        ("What causes hyperglycemia?", "what causes hypoglycemia", "Sugar. Hypoglycemia is its lack.", None),
        ("How heavy is the Osprey 12 Pro?", "how heavy is the osprey 12", "The Osprey 12 Pro is 2 kg.", "name"),
        ("Can I bring 2 dogs?", "can I bring 8 dogs", "Yes, up to 8 kg each.", "number"),
        ("Can I bring 3 dogs?", "can I bring 2 dogs", "1. Book.\n2. Pay.", "number"),
    ],
)
def test_what_the_answer_states_is_no_conflict(stored, asked, answer, check):
    assert failed_check(stored, asked, answer) == check


def test_a_literal_matters_only_if_most_phrasings_have_it():
    asked = "book a table for 6 people"
    assert failed_check("Book a table for 2 people | Book a table for 4 people | Reserve a table", asked) is None
    assert failed_check("Book a table for 2 people | A table for two, please | Reserve a table", asked) == "number"


def test_a_synonym_makes_two_codes_one():
    assert failed_check("How do I reset the X200?", "how to reset the X210", synonyms=[["X200", "X210"]]) is None


def test_a_doubtful_mend_is_only_suggested():
    doubtful, sure = pipeline_of(["What is an edema?"]).replies(["what is an enema", "what is an edmea"])
    assert (doubtful.kind, doubtful.candidates[0].guard, sure.kind) == ("suggest", "look-alike", "answer")


def test_stems_join_forms_and_not_long_words_with_one_beginning():
    assert english.stem("cancelled") == english.stem("cancellation")
    assert english.stem("transfer") != english.stem("transform")


@pytest.mark.parametrize("encoder", ["skipthought", "sgns"])
def test_literal_twins_are_not_answered(encoder):
    bot = Bot.from_files(FIXTURES / "twins.csv", encoder=encoder)
    with (FIXTURES / "twins-probes.csv").open(encoding="utf-8") as file:
        asked = [probe["question"] for probe in csv.DictReader(file) if probe["kind"] in ("literal", "look-alike")]
    assert [question for question in asked if bot.ask(question).candidates[0].guard not in literals.CHECKS] == []


PIECES = "1 0 5 . , : / - + # $ < % k a I B am pro one and hundred 十 万 ٣ ² ½ İ é x".split()
odd_texts = st.lists(st.sampled_from([*PIECES, " ", " ", " "]), max_size=12).map("".join)


@given(odd_texts, odd_texts)
def test_no_literal_conflicts_with_itself(literal, other):
    stored = f"Is size {literal} in stock?"
    assert failed_check(stored, f"is size {literal} in stock now") is None
    assert failed_check(stored, f"is size {other} in stock") in (None, *literals.CHECKS)


@pytest.mark.parametrize("piece", ["1", "1,", "a.", "a-", "x", "hundred ", "九", "Pro 5 "])
def test_long_runs_are_read_quickly(piece):
    run, began = piece * (1900 // len(piece)), time.process_time()
    assert failed_check(f"Is size 4 in stock? {run}", f"is size 5 in stock? {run}", run * 50) in (None, "number")
    assert time.process_time() - began < 2
