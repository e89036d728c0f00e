"""An answer's HTML: as readable text that keeps its links, and without the parts that are hidden."""

import re

from chatbot.text.markup.tags import Token, tokens, unescape

_CODE = re.compile(r"`[^`\n]*`")
_IS_HTML = re.compile(
    r"<(?:br ?/?>|a\s[^<>]{0,500}href=|/(?:p|li|div|td|h[1-6])>)|^\s*<(?:p|div|span|ul|ol|b|strong)[ >]", re.I
)
BLOCKS = {
    "p",
    "div",
    "ul",
    "ol",
    "dl",
    "table",
    "pre",
    "blockquote",
    "section",
    "article",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
}
LINES = {"br", "li", "tr", "dt", "dd"}
HIDDEN = {"script", "style", "template", "svg", "noscript", "title"}
_MAY_HIDE = re.compile(r"<!--|<(?:s|del|strike|template)[\s>]|hidden|display|visibility|line-through|~~", re.I)


class _Reader:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.address, self.link_start = "", 0
        self.lists: list[int | None] = []
        self.hidden = self.verbatim = 0
        self.breaks, self.marker = 0, ""

    def start(self, token: Token) -> None:
        tag = token.tag
        self.hidden += tag in HIDDEN
        self.verbatim += tag == "pre"
        self._break(tag)
        if tag in ("ul", "ol"):
            self.lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self.marker = "- "
            if self.lists and (number := self.lists[-1]) is not None:
                self.lists[-1], self.marker = number + 1, f"{number + 1}. "
        elif tag == "a":
            self.address, self.link_start = token.attributes().get("href", ""), len(self.parts)
        elif tag in ("td", "th") and not self.breaks:
            self.write(" | ")
        elif tag == "img":
            self.write(token.attributes().get("alt", ""))

    def end(self, tag: str) -> None:
        self.hidden -= tag in HIDDEN and self.hidden > 0
        self.verbatim -= tag == "pre" and self.verbatim > 0
        if tag in ("ul", "ol") and self.lists:
            self.lists.pop()
        elif tag == "li":
            self.marker = ""
        elif tag == "a" and self.address:
            address, self.address = self.address, ""
            shown = "".join(self.parts[self.link_start :]).strip()
            if not address.startswith(("#", "javascript:")) and address.removeprefix("mailto:") != shown:
                self.write(f" ({address})")
        if tag != "br":
            self._break(tag)

    def _break(self, tag: str) -> None:
        if tag == "br":
            self.breaks = min(2, self.breaks + 1)
        elif tag in BLOCKS or tag in LINES:
            self.breaks = max(self.breaks, 2 if tag in BLOCKS and not self.lists else 1)

    def write(self, data: str) -> None:
        if not self.verbatim:
            data = re.sub(r"\s+", " ", data)
            if self.breaks or not self.parts or self.parts[-1].endswith(" "):
                data = data.lstrip()
        if data and not self.hidden:
            self.parts.append("\n" * self.breaks + self.marker + data)
            self.breaks, self.marker = 0, ""


def html_to_text(html: str) -> str:
    reader = _Reader()
    for token in tokens(html):
        if token.kind == "text":
            reader.write(unescape(html[token.start : token.end]))
        elif token.kind == "start":
            reader.start(token)
        if token.kind == "end" or token.closes_itself:
            reader.end(token.tag)
    return "\n".join(line.rstrip() for line in "".join(reader.parts).strip().split("\n"))


def _is_html(answer: str) -> bool:
    return "<" in answer and "```" not in answer and _IS_HTML.search(_CODE.sub("", answer)) is not None


def visible_answer(answer: str) -> str:
    """Without comments, hidden elements and struck-out text. The rest stays as typed, code and mentioned tags too."""
    if ("<" not in answer and "~~" not in answer) or not _MAY_HIDE.search(answer):
        return answer
    from chatbot.text.markup.hidden_markdown import visible_text  # Few answers need it, and `ask` must start quickly.

    excerpt = visible_text(answer, is_html=answer.lstrip().startswith("<") and _is_html(answer))
    return excerpt.text.strip() if excerpt.cuts else answer


def readable(answer: str) -> str:
    """An answer written in HTML as plain text. One that only mentions a tag stays as typed."""
    if not _is_html(answer):
        return answer
    visible = visible_answer(answer)
    return html_to_text(visible) or visible
