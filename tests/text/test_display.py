"""Markdown and entities as a person sees them."""

import pytest
from conftest import python
from hypothesis import given
from hypothesis import strategies as st

from chatbot.text.markup.display import displayed, displayed_line
from chatbot.text.markup.marking import find_passage
from chatbot.text.normalize import printable
from chatbot.text.passages import passages_of

AS_TYPED = [
    "2**8 and 2**16, 2*3*4, 2 * 3 * 4 or (a+b)*(c+d)*e",
    "row[docs], matrix[i][j] and handlers[name](event)",
    "a_b_c, __init__.py and MAX_SIZE_",
    "Fields marked * are needed.\n* Terms apply",
    r"C:\dir\_old\*.* or \\host\share, and \d+\.\d+",
    "Match *.txt,*.csv, logs/*/a/*/b, **/*.py or */*",
    "Dial *#*#4636#*#* or *123*1#",
    "f(*args, **kwargs)",
    "Use <tag>, <b>x</b> or <xsl:template>",
    "R&D; see https://a.example/_x_/*y*/z?a=1&copy=2&notit;",
    "Run:\n# systemctl restart till\nmake \\\n  all",
    "3. Third\n7. Seventh\n\n> 5 kg\n---\n| a | b |",
    "Run:\n\n    echo *a* &amp;",
    "[bold]x[/bold] :smile:",
]


@pytest.mark.parametrize("text", AS_TYPED)
def test_what_only_looks_like_markdown_stays_as_typed(text):
    assert displayed(text).text == text
    assert displayed(f"**Note**\n\n{text}").text == f"Note\n\n{text}"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            "Fish &amp; chips cost **extra**; see [it](https://a.example/m).",
            "Fish & chips cost extra; see it (https://a.example/m).",
        ),
        ("**2**8 is _the_ limit**", "2**8 is the limit"),
        ("```python\nvalue = row[docs] &amp; *a*\n```\nDone.", "value = row[docs] &amp; *a*\nDone."),
        (r"Type `**a** C:\x &lt;` or \*b\*", r"Type **a** C:\x &lt; or *b*"),
        (r"Open **C:\dir** or **https://a.example/x_y**.", r"Open C:\dir or https://a.example/x_y."),
        ("# Fees\n\n## Cards ##\n* Visa\n  * *Debit*", "Fees\n\nCards\n- Visa\n  - Debit"),
        ("[https://bank.example](https://evil.example)", "https://bank.example (https://evil.example)"),
        ("<https://a.example/é> [a@b.example](mailto:a@b.example)", "https://a.example/é a@b.example"),
        ("[![map](m.png)](https://a.example/(x)) [](/y)", "map (m.png) (https://a.example/(x)) /y"),
        ("See [this][Docs].\n\n[docs]: https://a.example", "See this (https://a.example)."),
        ("row[docs]\n\n[docs]: https://a.example", "row[docs]\n\n[docs]: https://a.example"),
        ("**One**<br>&amp;lt;", "One\n&lt;"),
        ("<p><code>*a*</code></p>", "*a*"),
        ("请**注意**时间", "请注意时间"),
        ("a&#27;[31m&#x202e;\x1b]8;;https://evil.example\x07b", "a[31mb"),
    ],
)
def test_markup_is_formatted(stored, shown):
    assert displayed(stored).text == shown


def test_styles_lie_on_their_words():
    text, stretches = displayed("**Pay &amp; *go*** with `tap` at [us](https://a.example)")
    assert {style: text[start:end] for start, end, style in stretches} == {
        "strong": "Pay & go",
        "emphasis": "go",
        "code": "tap",
        "address": "https://a.example",
    }


def test_a_question_has_no_blocks_and_only_mentions_tags():
    assert displayed_line("# Is `<br>` or <br> in Q&amp;A?") == "# Is <br> or <br> in Q&A?"


def test_a_paragraph_too_long_to_parse_at_once_is_still_formatted():
    assert displayed("It is **very good**. " * 1000).text == ("It is very good. " * 1000).strip()


MARKS = ["*", "**", "_", "`", "```", "[", "![", "](", ")", "\n", " ", "a", "\\", "# ", "&#27;", "&#13;", "\x1b", "<"]


@given(st.lists(st.sampled_from(MARKS), max_size=40))
def test_any_markup_gives_printable_text_that_holds_its_styles(marks):
    text, stretches = displayed("".join(marks))
    assert text == printable(text) and all(end <= len(text) for _, end, _ in stretches)


def test_the_parser_is_imported_only_for_markdown():
    code = (
        "import sys; from chatbot.text.markup.display import displayed;"
        "[print(bool(displayed(text)) and 'markdown_it' in sys.modules) for text in sys.argv[1:]]"
    )
    assert python(code, r"2**8 &amp; a_b_c * C:\dir row[docs] <tag>", "**a**").stdout.split() == ["False", "True"]


def test_each_passage_is_found_in_the_formatted_answer():
    answer = (
        "**Cards are fine here. We also take PayPal.** Fees &amp; taxes are *all* included. "
        "Read [the terms][1] before you pay us. See [our list. It has more](https://a.example/x 'Title') for you.\n"
        "```sh\nRun --with *all* flags\n```\n[1]: https://a.example/terms"
    )
    text = displayed(answer).text
    found = [find_passage(text, passage) for passage in passages_of(answer)[:7]]
    assert [text[start:end] for start, end, _ in found] == [
        "Cards are fine here.",
        "We also take PayPal.",
        "Fees & taxes are all included.",
        "Read the terms (https://a.example/terms) before you pay us.",
        "See our list.",
        "It has more (https://a.example/x) for you.",
        "Run --with *all* flags",
    ]
    assert find_passage(text, "Nothing of this kind occurs.") is None
