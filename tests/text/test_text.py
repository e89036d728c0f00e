import bz2
import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import ChatbotError
from chatbot.text.corpus import sentences
from chatbot.text.markup import readable
from chatbot.text.normalize import exact_key, printable, words
from chatbot.text.tokenizers import Pieces, Words


def test_a_question_typed_again_has_the_same_key():
    assert exact_key("  Où  est le CAFÉ ?! ") == exact_key("ou est le cafe")
    assert exact_key("Is there a C# SDK?") != exact_key("Is there a C++ SDK?")


def test_words_keep_codes_contractions_and_vowel_signs():
    assert words("Don’t use C++, or C#!") == ["don't", "use", "c++", "or", "c#"]
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
    assert words("型号X200坏了") == ["型号", "x200", "坏了"]


@given(st.text())
def test_printable_text_cannot_drive_a_terminal(text):
    assert not any((ord(c) < 32 and c not in "\n\t") or 127 <= ord(c) < 160 for c in printable(text))


@pytest.mark.parametrize(("suffix", "opener"), [("", open), (".gz", gzip.open), (".bz2", bz2.open), (".xz", lzma.open)])
def test_corpora_are_read_compressed_or_not(tmp_path, suffix, opener):
    turns = [{"role": "system", "content": "x"}, {"role": "user", "content": "Hi"}, {"content": [{"text": "Yo"}]}]
    for name, text in (("a.txt", "One.\nTwo.\n\nThree.\n"), ("b.jsonl", json.dumps({"messages": turns}))):
        with opener(tmp_path / (name + suffix), "wt") as file:
            file.write(text)
    assert list(sentences([tmp_path])) == ["One.", "Two.", "", "Three.", "", "Hi", "Yo", "", ""]


def test_a_paragraph_is_split_into_sentences(tmp_path):
    (tmp_path / "a.txt").write_text("Mr. Smith went home. " * 30)
    assert list(sentences([tmp_path / "a.txt"])) == ["Mr. Smith went home."] * 30 + [""]


def test_a_broken_corpus_line_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"messages": []}\n{oops\n')
    with pytest.raises(ChatbotError, match=r"a\.jsonl: line 2"):
        list(sentences([tmp_path / "a.jsonl"]))


def test_pieces_spell_unseen_scripts_but_do_not_claim_to_know_them():
    pieces = Pieces.train({"lower": 9, "lowest": 5, "newer": 7}, 1000)
    known, unseen = pieces.encode(["LOWER", "日本"])
    assert len(known) == 1 and pieces.is_known(known)
    assert unseen and not pieces.is_known(unseen)


def test_whole_words_are_found_without_their_accents():
    assert Words.of(["le", "café"]).encode(["Le CAFE noir"]) == [[0, 1]]


def test_html_answers_become_text_with_their_links():
    html = '<p>See <a href="https://a.example/x">this</a>&nbsp;page:</p><ol><li>one</li><li>two</li></ol>'
    assert readable(html) == "See this (https://a.example/x) page:\n\n1. one\n2. two"
    assert readable("Type <b>words</b> or `<br>` if a < b") == "Type <b>words</b> or `<br>` if a < b"
