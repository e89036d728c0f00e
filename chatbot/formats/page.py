"""FAQs in a web page: its FAQPage data, else its headings, `details` and definition lists."""

import re
from html import escape

from chatbot.errors import ChatbotError
from chatbot.formats.columns import Choice, asks
from chatbot.formats.data import parse_json
from chatbot.formats.hidden_notices import report_hidden
from chatbot.formats.outline import DISCLOSURE, EMPHASISED, LABELLED, Section, read_outline
from chatbot.formats.source import Collector, read_text
from chatbot.formats.structured import Walker
from chatbot.formats.table import read_table
from chatbot.text.markup import html_to_text, visible_answer
from chatbot.text.markup.excerpt import Excerpt
from chatbot.text.markup.hidden_html import visible_html
from chatbot.text.markup.tags import Token, tokens, unescape
from chatbot.text.normalize import squeeze

LEVELS = {**{f"h{level}": level for level in range(1, 7)}, "summary": DISCLOSURE, "dt": LABELLED}
FURNITURE = {"nav", "footer", "script", "style", "template", "svg", "noscript"}
ENDS = {"details", "dl", "main", "article", "section", "body"}
_UNREAD = re.compile(
    r"(?:^|\s)(?:(?:site-|page-)?footer|sidebar|cookies?(?:-\w+)*|material-(?:icons|symbols)\S*|sr-only)(?:\s|$)"
)
_QUESTION_CLASS = re.compile(r"(?:^|[\s_-])question(?:\s|$)")
VOID = {"img", "br", "hr", "input", "meta", "link"}


class _Page:
    """Cuts the source into titles and what follows each."""

    def __init__(self, visible: Excerpt) -> None:
        self.visible = visible
        self.titles: list[tuple[int, int, list[str], list[str]]] = []  # Level, line, title and body.
        self.scripts: list[tuple[int, str]] = []  # The line and text of each that holds data.
        self.rows: list[list[list[str]]] = []
        self.target: list[str] = []
        self.open_title = self.furniture = ""
        self.furniture_depth = 0
        self.depth = 0  # Of elements of the title's tag, within the title.
        self.containers = 0  # Of ENDS, opened since the title.
        self.title_is_blank = self.in_data_script = False

    def read(self) -> None:
        source = self.visible.text
        for token in tokens(source):
            if token.kind == "start":
                self._start(token)
            elif token.kind == "text" and not self.furniture:
                self._write(escape(unescape(source[token.start : token.end]), quote=False))
            elif token.kind == "raw" and self.in_data_script:
                self.scripts.append((self.visible.line_of(token.start), source[token.start : token.end]))
            if token.kind == "end" or token.closes_itself:
                self._end(token.tag)

    def _level(self, tag: str, attributes: dict[str, str]) -> int:
        classes = attributes.get("class") or ""
        opens = "aria-expanded" in attributes and (tag in ("button", "a") or attributes.get("role") == "button")
        if opens or (tag == "button" and "accordion" in classes) or _QUESTION_CLASS.search(classes):
            return LEVELS.get(tag, LABELLED)
        starts_paragraph = tag in ("b", "strong") and "".join(self.target[-2:]).rstrip().endswith("<p>")
        return LEVELS.get(tag, EMPHASISED if starts_paragraph else 0)

    def _start(self, token: Token) -> None:
        tag, attributes = token.tag, token.attributes()
        self.in_data_script = tag == "script" and "ld+json" in attributes.get("type", "")
        marks = f"{attributes.get('class')} {attributes.get('id')}"
        is_icon = self.open_title and attributes.get("aria-hidden") == "true"
        is_margin = tag == "aside" and not re.search("note|warn|tip|info|callout", marks)
        if self.furniture or (
            tag not in VOID | {"body", "html"} and (tag in FURNITURE or is_icon or is_margin or _UNREAD.search(marks))
        ):
            self.furniture = self.furniture or tag
            self.furniture_depth += tag == self.furniture
            return
        if self.open_title in ("div", "li", "section", "article") and tag in LEVELS and self.title_is_blank:
            self.titles.pop()  # The element marked as a question wraps its heading and its answer.
            self.open_title = ""
        if self.open_title == "dt" and tag in ("dd", "dt"):  # Its end tag is optional.
            self._end("dt")
        self.depth += tag == self.open_title
        self.containers += tag in ENDS
        if not self.open_title and (level := self._level(tag, attributes)):
            self.titles.append((level, self.visible.line_of(token.start), [], []))
            self.title_is_blank = True
            self.target, self.open_title, self.depth, self.containers = self.titles[-1][2], tag, 1, 0
        elif not (self.open_title and tag == "a"):
            self._write("<p>" if tag == "p" else self.visible.text[token.start : token.end])
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th") and self.rows:
            self.rows[-1].append([])

    def _end(self, tag: str) -> None:
        if self.furniture:
            self.furniture_depth -= tag == self.furniture
            self.furniture = self.furniture if self.furniture_depth else ""
        elif (
            tag == self.open_title
            and self.depth == 1
            and self.titles[-1][0] == EMPHASISED
            and not asks("".join(self.target))
            and len(self.titles) > 1
        ):
            bold = self.titles.pop()[2]  # Only emphasis within an answer.
            self.target, self.open_title = self.titles[-1][3], ""
            self.target += bold
        elif tag == self.open_title and self.depth == 1:
            self.target, self.open_title = self.titles[-1][3], ""
        elif tag in ENDS and not self.containers:
            self.target = []  # The question's container has ended, and its answer with it.
        else:
            self.depth -= tag == self.open_title
            self.containers -= tag in ENDS
            self._write(f"</{tag}>")
            self.rows += [[]] if tag == "table" else []

    def _write(self, source: str) -> None:
        self.target.append(source)
        self.title_is_blank = self.title_is_blank and not source.strip()
        if self.rows and self.rows[-1]:
            self.rows[-1][-1].append(source)


def _read_page_data(out: Collector, page: _Page) -> None:
    for line, source in page.scripts:
        if '"Question"' in source:
            try:
                Walker(out).walk(parse_json(source, out.path, line))
            except ChatbotError:
                out.skip(f"line {line}", "its FAQPage data is not valid JSON, so the page's text was read")
    for entry in out.document.entries:
        entry.questions = [squeeze(unescape(question)) for question in entry.questions]
        entry.answer = visible_answer(entry.answer) if "<" in entry.answer else unescape(entry.answer)
    hidden = _hidden_texts(page.visible) if out.document.entries else set()
    out.document.entries[:] = [
        entry for entry in out.document.entries if entry.answer and entry.questions[0] not in hidden
    ]


def _hidden_texts(visible: Excerpt) -> set[str]:
    """The texts that the page hides and shows nowhere else. Its data may still list such a question."""
    parts = (visible.source[cut.start : cut.end].removeprefix("<!--") for cut in visible.cuts)
    hidden = {text for part in parts for text in _texts(part)}
    return hidden and hidden - _texts(visible.text)


def _texts(source: str) -> set[str]:
    return {squeeze(unescape(source[token.start : token.end])) for token in tokens(source) if token.kind == "text"}


def read_page(out: Collector, choice: Choice) -> None:
    page = _Page(visible_html(read_text(out.path)))
    out.cuts_markup = False
    report_hidden(out, page.visible)
    page.read()
    _read_page_data(out, page)
    if out.document.entries:
        shown = sum(html_to_text("".join(title)).endswith("?") for _, _, title, _ in page.titles)
        if shown > len(out.document.entries):
            out.skip("the page", f"it shows {shown} questions, but only those in its FAQPage data were read")
        return
    sections = []
    for level, line, title, body in page.titles:
        text = " ".join(html_to_text("".join(title)).split()).strip(" ¶").removesuffix(" #").removesuffix(" +")
        sections.append(Section(level, text, "\n" + text, f"line {line}", html_to_text("".join(body))))
    rows = [[html_to_text("".join(cell)).strip("| ") for cell in row] for row in page.rows if len(row) > 1]
    if sum(any(cell.endswith("?") for cell in row) for row in rows) > sum(
        section.title.endswith("?") for section in sections
    ):
        read_table(out, rows, choice)
    else:
        read_outline(out, sections)
