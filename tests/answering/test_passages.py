"""Finding a fact inside an answer."""

import pytest
from conftest import FAQ, write_csv
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Bot
from chatbot.index import building, updating
from chatbot.text.markup import readable
from chatbot.text.passages import LONGEST, passages_of

LOCKERS = "Lockers by the entrance take a two euro coin."
VISITING = f"We are ten minutes from the station. {LOCKERS} Photography without flash is welcome."
ASKED = "which coin do the lockers take"


def test_a_reply_names_the_sentence_that_matched(bot):
    bot.add("How do I plan my visit?", f"<p>{VISITING}</p>")
    (found, *_), (by_question, *_) = (bot.ask(text).candidates for text in (ASKED, "how can I plan a visit"))
    assert (found.question, found.passage) == ("How do I plan my visit?", LOCKERS)
    assert (by_question.id, by_question.passage) == (found.id, None)


@pytest.mark.parametrize("said", ["yes", "No.", "there is"])
def test_words_without_a_subject_find_no_passage(bot, said):
    bot.add("Can I move my booking?", "Yes, you can. Open the booking and pick a day. There is no fee.")
    reply = bot.ask(said)
    assert not reply.shown and not any(candidate.passage for candidate in reply.candidates)


def test_a_word_of_an_answer_is_found_though_misspelt_or_in_another_language(bot):
    bot.add("How do I plan my visit?", VISITING)
    bot.add("怎么参观？", "我们离火车站只有十分钟。门口的储物柜需要两元硬币。欢迎不开闪光灯拍照。")
    assert bot.ask("is photografy welcome").candidates[0].passage == "Photography without flash is welcome."
    assert bot.ask("储物柜要什么硬币").candidates[0].passage == "门口的储物柜需要两元硬币。"


@pytest.mark.parametrize("large", [False, True])
def test_passages_follow_edits_and_topics(tmp_path, monkeypatch, large):
    if large:  # With Annoy, and with a second segment for the edits.
        monkeypatch.setattr(building, "ANNOY_FROM", 100)
        monkeypatch.setattr(updating, "ALWAYS_REBUILT", 100)
    filler = [(f"What is item {n}?", f"Item {n} is on shelf {n % 17} today.") for n in range(300)]
    bot = Bot.open("bot", create=True)
    bot.load(write_csv(tmp_path / "f.csv", [("How do I plan my visit?", VISITING), *FAQ, *filler]), encoder="sgns")
    assert bot.ask(ASKED).candidates[0].passage == LOCKERS
    bot.edit(1, answer="Just turn up on the day.")
    bot.edit(2, answer=f"We open at nine. {LOCKERS}", topic="Hours")
    reopened = Bot.open("bot")
    assert [(found.id, found.passage) for found in reopened.ask(ASKED).candidates[:1]] == [(2, LOCKERS)]
    assert [found.id for found in reopened.ask(ASKED, topic="hours").candidates] == [2]


def test_sentences_are_not_cut_at_short_forms_or_left_too_short():
    answer = "Yes. Dr. Who sees you at St. Mary's, e.g. Monday. It costs 4.50 in all.\n- Bring your own card\nThanks!"
    assert passages_of(answer) == [
        "Yes. Dr. Who sees you at St. Mary's, e.g. Monday.",
        "It costs 4.50 in all.",
        "- Bring your own card\nThanks!",
    ]
    assert passages_of("Of course.") == []


@given(st.lists(st.sampled_from(["Word ", "word ", ". ", "\n", "。", "字字字", "x" * 300, "<br>"]), max_size=40))
def test_passages_are_stretches_of_the_answer_and_miss_none_of_it(parts):
    answer = "".join(parts)
    passages = passages_of(answer)
    assert all(passage in readable(answer) and len(passage) <= LONGEST for passage in passages)
    assert not passages or "".join("".join(passages).split()) == "".join(readable(answer).split())
