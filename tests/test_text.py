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
from chatbot.text.privacy import Names, mask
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


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("mail jo.bloggs+x@mail.example.co.uk now", "bloggs"),
        ("我的邮箱是li@example.cn电话13812345678谢谢", "example"),
        ("我的电话13812345678谢谢", "1234"),
        ("call +44 (0)20 7946 0958", "7946"),
        ("call 555.123.4567 or 555-0199", "555"),
        ("card 4111 1111 1111 1111.", "1111"),
        ("IBAN DE89 3704 0044 0532 0130 00", "3704"),
        ("my account number is 48213", "48213"),
        ("it is zero six six nine seven two eight", "seven"),
        ("my password is hunter2!", "hunter2"),
        ("密码是abc123", "abc123"),
        ("my password is sunflower, when do you open?", "sunflower"),
        ("The password has been reset to Tr0ub4dor&3", "ub4dor"),
        ("番号は０９０－１２３４－５６７８", "1234"),
        ("I'm Sarah Connor from 14 Elm Road", "Sarah"),
        ("I'm Sarah Connor from 14 Elm Road", "Elm"),
        ("小明你好", "小明"),
        ("pin 4821", "4821"),
        ("use sk-abcdEFGH1234ijklMNOP", "abcdEFGH"),
        ("My name is Priya Nair and I am lost", "Nair"),
        ("thanks zofia, ask Will", "zofia"),
        ("thanks zofia, ask Will", "Will"),
        ("王小明你好", "小明"),
    ],
)
def test_personal_details_are_masked(text, secret):
    assert secret not in mask(text, Names(["Zofia Will", "王小明"]))


@pytest.mark.parametrize(
    "text",
    [
        "error 0x80070005 and error code 80070005 and ERR-4040123",
        "my iPhone 15 Pro, X200, KB5021233 and RTX 4090",
        "version 10.0.19045 since 2024-03-15 10:30, for $1,299.00",
        "my password is wrong, how do I change my password to something new",
        "Will it fit? It will. Acme Support said so",
    ],
)
def test_codes_and_products_are_not_masked(text):
    assert mask(text, Names(["Will Jones", "Acme Support"])) == text
