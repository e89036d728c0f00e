import pytest
from mini_wordnet import write_wordnet

from chatbot import ChatbotError
from chatbot.training.recipe.verifier.wordnet import WordNet


@pytest.fixture
def wordnet(tmp_path):
    return WordNet(write_wordnet(tmp_path / "wordnet"))


@pytest.mark.parametrize(
    ("word", "senses"),
    [("buy", ["v04"]), ("bought", ["v04"]), ("closing", ["v03"]), ("bills", ["n02", "n04"]), ("zebra", [])],
)
def test_a_word_has_the_senses_of_its_lemma(wordnet, word, senses):
    assert wordnet.senses(word) == senses


def test_synonyms_include_phrases_but_not_names(wordnet):
    assert wordnet.synonyms("cancel") == ["call off"]
    assert wordnet.synonyms("bill") == ["invoice"]


def test_opposites_are_all_the_words_of_the_opposite_sense(wordnet):
    assert wordnet.opposites("open") == ["close", "shut"]


def test_an_adjectives_markers_are_read_past(wordnet):
    assert (wordnet.opposites("old"), wordnet.opposites("new")) == (["new"], ["old"])


def test_siblings_share_a_hypernym(wordnet):
    assert wordnet.siblings("ticket") == ["invoice", "bill"]


def test_a_folder_without_the_database_is_refused(tmp_path):
    with pytest.raises(ChatbotError, match="--wordnet"):
        WordNet(tmp_path)
