from random import Random

import pytest
from mini_wordnet import write_wordnet

from chatbot.encoders import load_encoder
from chatbot.training.recipe.verifier import edits
from chatbot.training.recipe.verifier.edits import Editor, VerbEditor
from chatbot.training.recipe.verifier.wordnet import WordNet

TEXT = [
    "how do i open my invoice",
    "how do i close my ticket",
    "how do i cancel my ticket",
    "how do i call off my party",
]
DRAWS = 40


@pytest.fixture
def editor(tmp_path):
    wordnet, vocabulary = WordNet(write_wordnet(tmp_path / "wordnet")), load_encoder("sgns").vocabulary
    return lambda kind=Editor: kind([line.split() for line in TEXT], wordnet, vocabulary, Random(0))


def results(edit, question):
    return {" ".join(edited) for _ in range(DRAWS) if (edited := edit(question.split()))}


@pytest.mark.parametrize(
    ("kind", "question", "expected"),
    [
        ("synonym", "how do i cancel my ticket", {"how do i call off my ticket"}),
        ("opposite", "how do i open my invoice", {"how do i close my invoice"}),  # The text never has "i shut".
        ("sibling", "how do i cancel my ticket", {"how do i cancel my invoice"}),
        ("filler", "what is my ticket", {"what is my invoice", "what is my party"}),
        ("shortened", "how do i open my invoice after lunch", {"how do i open my invoice"}),
        ("denied", "i can open my invoice", {"i can't open my invoice"}),
        ("denied", "can i open my invoice", set()),
        ("reversed", "move money from savings to checking", {"move money from checking to savings"}),
        ("reversed", "how do i open my invoice", set()),
    ],
)
def test_each_kind_of_edit(editor, kind, question, expected):
    assert results(getattr(editor(), kind), question) == expected


def test_the_verb_editor_replaces_only_the_verb(editor):
    filler = editor(VerbEditor).filler
    assert results(filler, "how do i open my ticket") == {"how do i close my ticket", "how do i cancel my ticket"}
    assert not results(filler, "what is my ticket")


def test_one_word_takes_only_so_many_edits(editor, monkeypatch):
    monkeypatch.setattr(edits, "MOST_EDITS_A_WORD", 2)
    opposite = editor().opposite
    assert [bool(opposite("how do i open my invoice".split())) for _ in range(3)] == [True, True, False]
