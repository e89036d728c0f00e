import json

import numpy as np
from conftest import shop_with, write_csv

from chatbot.evaluation.scoring import right_at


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
    score = shop_with((["zebra crossing", "quantum physics"], "Unrelated.")).evaluate()
    assert score.in_scope == 4 and score.answered_right <= 0.5


def test_right_at_90_cannot_split_a_tie():
    assert right_at(0.9, np.array([0.9, 0.8, 0.5, 0.5]), np.array([True, True, True, False]), 4) == 0.5
