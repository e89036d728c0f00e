"""The parts of Markdown, or of an answer in any mix of text and HTML, that its reader does not see."""

import re

from chatbot.text.markup.code_spans import without_code
from chatbot.text.markup.excerpt import Excerpt, Span, blanked
from chatbot.text.markup.hidden_html import hidden_in_html

_WITHIN_PARAGRAPH = r"(?:[^~\n]|~(?!~)|\n(?![ \t\r]*+(?:\n|#{1,6} |[-*+|] )))"
_STRUCK = re.compile(rf"(?<!~)~~(?![\s~]){_WITHIN_PARAGRAPH}+(?<![\s~])~~(?!~)")
# A link definition that nothing uses, such as `[//]: # (note)`, and MDX's `{/* note */}`.
_OTHER_COMMENTS = re.compile(
    r"^ {0,3}\[[^\[\]\n]*+\]: *+(?:#|<>)(?: .*+)?$|\{/\*(?:(?!\{/\*|\*/\})[\s\S])*\*/\}",
    re.M,
)
_SIGNS = ("<", "~~", "]:", "{/*")
# "Put it between <!-- and -->" talks about the marks, and has nothing in it to hide.
_ONLY_THE_MARKS = re.compile(
    r"(?:<!--|<\w+>)[\s.…]*+(?:(?:and|or|to)(?: (?:ends?|closes?)(?: it)? with)?\s*+)?(?:-->|</\w+>)"
)


def visible_markdown(source: str) -> Excerpt:
    if not any(sign in source for sign in _SIGNS):
        return Excerpt(source, [])
    prose = without_code(source)
    cuts = hidden_in_html(prose, in_prose=True)
    rest = blanked(prose, cuts)
    cuts += [Span(*found.span()) for pattern in (_STRUCK, _OTHER_COMMENTS) for found in pattern.finditer(rest)]
    return Excerpt(source, cuts)


def visible_text(source: str, is_html: bool = False) -> Excerpt:
    """For text that may be HTML, Markdown or neither, where only what is surely markup goes."""
    prose = without_code(source, is_html)
    cuts = hidden_in_html(prose, in_prose=not is_html)
    if not is_html:
        cuts = [cut for cut in cuts if source[cut.end - 1] == ">" and not _ONLY_THE_MARKS.fullmatch(source, *cut)]
    # Tildes straight after a word are a friendly tone in Chinese, Japanese and Korean.
    struck = _STRUCK.finditer(blanked(prose, cuts))
    cuts += [Span(*found.span()) for found in struck if not source[found.start() - 1 : found.start()].isalnum()]
    return Excerpt(source, cuts)
