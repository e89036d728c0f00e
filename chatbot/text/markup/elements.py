"""The elements of some HTML: where each starts and ends, though its end tag may be left out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from chatbot.text.markup.excerpt import Span
from chatbot.text.markup.tags import Token, tokens
from chatbot.text.normalize import QUESTION_MARKS

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ENDS_PARAGRAPH = HEADINGS | frozenset(
    """address article aside blockquote dd details div dl dt fieldset figure footer form header hr li main nav ol p pre
    section summary table ul""".split()
)
# For a start tag: the open elements that it ends, and those that it does not look beyond.
_IMPLIED_ENDS = {
    "li": (("li",), ("ul", "ol", "menu")),
    "option": (("option",), ("select",)),
    "tr": (("tr",), ("table",)),
    **dict.fromkeys(("dt", "dd"), (("dt", "dd"), ("dl",))),
    **dict.fromkeys(("td", "th"), (("td", "th"), ("table",))),
    **dict.fromkeys(("tbody", "tfoot"), (("thead", "tbody"), ("table",))),
}
_SAYS_SOMETHING = re.compile(rf"[\w{QUESTION_MARKS}]")
_QUESTION_MARK = re.compile(f"[{QUESTION_MARKS}]")
_ENTITY = re.compile(r"&#?\w+;")


@dataclass(eq=False, slots=True)
class Element:
    """The stretches of text are numbered through the page. This holds those from `first_text` up to `end_text`."""

    tag: str
    attributes: dict[str, str]
    parent: "Element | None"
    start: int
    first_text: int
    end: int = 0
    end_text: int = 0
    has_end_tag: bool = False
    is_left_open: bool = False
    has_question_mark: bool = False


class Tree:
    def __init__(self, source: str) -> None:
        self.elements: list[Element] = []  # In the order of their start tags.
        self.comments: list[Span] = []
        self.style_sheets: list[tuple[str, str]] = []  # Each one's `media` and rules.
        self.texts = 0
        self._open: list[Element] = []
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        for token in tokens(source):
            if token.kind == "start":
                self._start(token)
            elif token.kind == "end":
                self._end(token)
            elif token.kind == "text":
                self._text(source[token.start : token.end])
            elif token.kind == "comment":
                self.comments.append(Span(token.start, token.end))
            elif token.tag == "style":
                media = self._open[-1].attributes.get("media", "")
                self.style_sheets.append((media, source[token.start : token.end]))
        for element in self._open:
            element.is_left_open = True
        self._close_from(0, len(source))

    def _start(self, token: Token) -> None:
        if token.tag in _ENDS_PARAGRAPH and self._depths["p"]:
            self._close_implied(("p",), ("table", "button"), token.start)
        if token.tag in _IMPLIED_ENDS:
            self._close_implied(*_IMPLIED_ENDS[token.tag], token.start)
        parent = self._open[-1] if self._open else None
        element = Element(token.tag, token.attributes(), parent, token.start, self.texts)
        self.elements.append(element)
        self._depths[token.tag].append(len(self._open))
        self._open.append(element)
        if token.tag in _VOID or token.closes_itself:
            self._close_from(len(self._open) - 1, token.end)

    def _end(self, token: Token) -> None:
        depth = self._innermost(HEADINGS if token.tag in HEADINGS else (token.tag,))
        if depth >= 0:
            self._close_from(depth + 1, token.start)
            self._open[-1].has_end_tag = True
            self._close_from(depth, token.end)

    def _text(self, text: str) -> None:
        if _SAYS_SOMETHING.search(_ENTITY.sub("", text)):
            self.texts += 1
            if self._open and _QUESTION_MARK.search(text):
                self._open[-1].has_question_mark = True

    def _innermost(self, tags: Iterable[str]) -> int:
        """The depth of the innermost open element with one of these tags, or -1."""
        return max((depths[-1] for tag in tags if (depths := self._depths[tag])), default=-1)

    def _close_implied(self, ended: Iterable[str], barriers: Iterable[str], at: int) -> None:
        if (depth := self._innermost(ended)) > self._innermost(barriers):
            self._close_from(depth, at)

    def _close_from(self, depth: int, at: int) -> None:
        while len(self._open) > depth:
            element = self._open.pop()
            self._depths[element.tag].pop()
            element.end, element.end_text = at, self.texts
            if element.parent and element.has_question_mark:
                element.parent.has_question_mark = True
