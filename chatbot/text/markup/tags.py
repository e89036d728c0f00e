"""HTML as a stream of tags, text and comments, each with its place in the source.

`html.parser` gives no offsets to cut at, and on the Pythons we support it rereads the rest at every unclosed tag.
"""

import html
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# A `<` outside quotes ends the attempt, so no part of the source is read again and again.
_QUOTED_ATTRIBUTES = r"""[^<>"']*+(?:(?<=[=\s])(?:"[^"]*+"|'[^']*+')[^<>"']*+)*"""
_MARKUP = re.compile(
    rf"<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/<>]*+)(?P<attributes>{_QUOTED_ATTRIBUTES}|[^<>]*+)>"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<(?:!(?!\[CDATA)|\?)[^<>]*+>",
    re.S,
)
_ATTRIBUTE = re.compile(r"""([^\s/="']+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*)))?""")
_OVERLONG_NUMBER = re.compile(r"&#\d{100,};?")
_HOLDS_NO_TAGS = ("script", "style")


class Token(NamedTuple):
    """The text of a script or style is `raw`."""

    kind: Literal["start", "end", "text", "raw", "comment"]
    start: int
    end: int
    tag: str = ""
    attribute_source: str = ""

    @property
    def closes_itself(self) -> bool:
        return self.attribute_source == "/" or self.attribute_source.endswith((" /", '"/', "'/"))

    def attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, *spellings in _ATTRIBUTE.findall(self.attribute_source):
            found.setdefault(name.lower(), unescape("".join(spellings)))
        return found


def unescape(text: str) -> str:
    """`html.unescape` raises on a character number of thousands of digits."""
    return html.unescape(_OVERLONG_NUMBER.sub("\ufffd", text)) if "&" in text else text


def tokens(source: str) -> Iterator[Token]:
    """A `<` that opens no whole tag is text. An unclosed comment runs to the end, as in a browser."""
    at = 0
    raw_tags = set(_HOLDS_NO_TAGS)
    while found := _MARKUP.search(source, at):
        start, end = found.span()
        if start > at:
            yield Token("text", at, start)
        at = end
        slash, name, attribute_source = found.groups()
        if not name:
            yield Token("comment", start, end)
            continue
        token = Token("end" if slash else "start", start, end, name.lower(), attribute_source)
        yield token
        if token.tag in raw_tags and not slash and not token.closes_itself:
            if closing := re.compile(rf"</{token.tag}\s*>", re.I).search(source, end):
                at = closing.start()
                yield Token("raw", end, at, token.tag)
            else:
                raw_tags.remove(token.tag)  # No later one is closed either.
    if at < len(source):
        yield Token("text", at, len(source))
