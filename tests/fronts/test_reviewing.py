import pytest
from conftest import log_of

from chatbot.fronts import reviewing
from chatbot.fronts.screens import Terminal

QUESTION, ANSWER = "Can I bring my dog into the shop?", "Dogs on a lead are welcome in the shop."


@pytest.fixture
def review(bot, tmp_path, monkeypatch):
    """Press keys on two proposed answers, and type a line at each prompt."""
    bot.learn(log_of(tmp_path / "log.jsonl", [QUESTION, ANSWER], ["Is there parking?", "Park behind the shop."]))

    def run(keys, *typed):
        pressed, lines = iter(keys), iter(typed)
        monkeypatch.setattr("typer.getchar", lambda: next(pressed))
        monkeypatch.setattr(Terminal, "ask", lambda *_: next(lines))
        reviewing.review_each(bot)

    return run


def test_an_edited_proposal_is_stored_as_typed(bot, review):
    review("eq", "Are pets allowed?", "Only dogs.")
    assert bot.ask("Are pets allowed?").answer == "Only dogs."
    assert len(bot.review.pending()) == 1


@pytest.mark.parametrize("typed", [[""], ["Are pets allowed?", ""]])
def test_an_empty_line_leaves_the_proposal_waiting(bot, review, typed):
    review("eq", *typed)
    assert len(bot.review.pending()) == 2


def test_undo_goes_back_to_the_proposal(bot, review):
    _, second = bot.review.pending()
    review("aurq")
    assert [item.id for item in bot.review.pending()] == [second.id]
