"""HTML as readable text that keeps its links."""

import re
from html.parser import HTMLParser

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)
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


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.links: list[tuple[str, int]] = []
        self.lists: list[int | None] = []
        self.hidden = self.verbatim = 0
        self.breaks, self.marker = 0, ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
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
            self.links.append((dict(attrs).get("href") or "", len(self.parts)))
        elif tag in ("td", "th") and not self.breaks:
            self.handle_data(" | ")
        elif tag == "img":
            self.handle_data(dict(attrs).get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        self.hidden -= tag in HIDDEN and self.hidden > 0
        self.verbatim -= tag == "pre" and self.verbatim > 0
        if tag in ("ul", "ol") and self.lists:
            self.lists.pop()
        elif tag == "a" and self.links:
            address, start = self.links.pop()
            shown = "".join(self.parts[start : start + 50]).strip()
            if address and not address.startswith(("#", "javascript:")) and address.removeprefix("mailto:") != shown:
                self.handle_data(f" ({address})")
        if tag != "br":
            self._break(tag)

    def _break(self, tag: str) -> None:
        if tag == "br":
            self.breaks = min(2, self.breaks + 1)
        elif tag in BLOCKS or tag in LINES:
            self.breaks = max(self.breaks, 2 if tag in BLOCKS and not self.lists else 1)

    def handle_data(self, data: str) -> None:
        if not self.verbatim:
            data = re.sub(r"\s+", " ", data)
            if self.breaks or not self.parts or self.parts[-1].endswith(" "):
                data = data.lstrip()
        if data and not self.hidden:
            self.parts.append("\n" * self.breaks + self.marker + data)
            self.breaks, self.marker = 0, ""


def html_to_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html.replace("<![", "&lt;!["))  # The parser raises on a malformed marked section.
    reader.close()
    return "\n".join(line.rstrip() for line in "".join(reader.parts).strip().split("\n"))


def readable(answer: str) -> str:
    """An answer written in HTML as plain text. One that only mentions a tag stays as typed."""
    if "<" in answer and _IS_HTML.search(_CODE.sub("", answer)) and "```" not in answer:
        return html_to_text(answer) or answer
    return answer
