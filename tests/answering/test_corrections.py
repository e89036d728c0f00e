"""The owner's /wrong."""

import pytest

TRACKING = "Open Orders and choose Track."


@pytest.mark.parametrize(
    ("marked", "rewordings"),
    [
        ("wher is my ordr", ["where is my ordr", "where's my order please"]),
        ("where is my order 12345678", ["Where is my order 87654321?", "hi, where's my order 12345678"]),
        ("can I track a parcel that I sent back", ["how do I track the parcel I sent back", "track parcel sent back"]),
    ],
)
def test_wrong_holds_for_the_question_and_its_close_rewordings(cli, bot, marked, rewordings):
    bot.configure(caution=0.2)
    assert {reply.answer for reply in bot.ask_many([marked, *rewordings])} == {TRACKING}
    cli("chat", "--owner", feed=f"{marked}\n/wrong\n")
    for synonyms in ("", "purchase, order; package, parcel"):
        bot.configure(synonyms=synonyms)
        for reply in bot.ask_many([marked, *rewordings]):
            assert reply.kind != "answer" and TRACKING not in [candidate.answer for candidate in reply.candidates]
        assert bot.ask("How can I track my parcel?").answer == bot.ask("how do I track a parcel").answer == TRACKING


def test_wrong_spares_questions_that_lack_what_made_it_wrong(cli, bot):
    number = bot.add(["When are you open?", "Are you open today?"], "From Monday to Saturday.")
    bot.configure(caution=0.3)
    bot.review.wrong("are you open on sunday", number, owner=True)
    replies = bot.ask_many(["are you open sundays", "are you open on saturday", "when do you open"])
    assert [reply.id == number for reply in replies] == [False, True, True]
    assert bot.ask("are you open on the sabbath").kind != "answer"
    assert "Not for: are you open on sunday" in cli("list", "--full", "monday").out


def test_the_runner_up_is_only_suggested_until_it_is_taught(bot):
    other = bot.add("How do I change my password?", "Open Account.")
    asked, reworded = "how do I reset the password", "how can I reset the password"
    bot.review.wrong(asked, 2, owner=True)
    assert [(reply.kind, reply.candidates[0].id) for reply in bot.ask_many([asked, reworded])] == [
        ("suggest", other)
    ] * 2
    bot.review.good(asked, other, owner=True)
    assert [reply.id for reply in bot.ask_many([asked, reworded])] == [other] * 2


def test_teaching_the_answer_again_lifts_the_mark(bot):
    bot.review.wrong("I forgot my password", 2, owner=True)
    bot.edit(2, add_questions=["i forgot my password!"])
    assert bot.ask("I forgot my password").id == 2 and not bot.settings().wrong


def test_a_visitors_wrong_holds_once_accepted_though_its_number_was_masked(bot):
    bot.review.wrong("where is my order 12345678", 3)
    bot.review.accept(bot.review.pending()[0].id)
    assert bot.ask("where is my order 12345678").answer != TRACKING and "12345678" not in str(bot.settings())
    assert bot.ask("Where is my order?").answer == TRACKING
