"""FAQs in a web page: its FAQPage data, else its headings, `details` and definition lists."""

import re
from html import escape, unescape
from html.parser import HTMLParser

from chatbot.errors import ChatbotError
from chatbot.formats.columns import Choice, asks
from chatbot.formats.data import parse_json
from chatbot.formats.outline import DISCLOSURE, EMPHASISED, LABELLED, Section, read_outline
from chatbot.formats.source import Collector, read_text
from chatbot.formats.structured import Walker
from chatbot.formats.table import read_table
from chatbot.text.markup import html_to_text

LEVELS = {**{f"h{level}": level for level in range(1, 7)}, "summary": DISCLOSURE, "dt": LABELLED}
FURNITURE = {"nav", "footer", "script", "style", "template", "svg", "noscript"}
ENDS = {"details", "dl", "main", "article", "section", "body"}
_UNREAD = re.compile(
    r"(?:^|\s)(?:(?:site-|page-)?footer|sidebar|cookies?(?:-\w+)*|material-(?:icons|symbols)\S*|sr-only)(?:\s|$)"
)
_QUESTION_CLASS = re.compile(r"(?:^|[\s_-])question(?:\s|$)")
VOID = {"img", "br", "hr", "input", "meta", "link"}


class _Page(HTMLParser):
    """Cuts the source into titles and what follows each."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: list[tuple[int, int, list[str], list[str]]] = []  # Level, line, title and body.
        self.scripts: list[tuple[int, list[str]]] = []
        self.rows: list[list[list[str]]] = []
        self.target: list[str] = []
        self.open_title = self.furniture = ""
        self.furniture_depth = 0
        self.depth = 0  # Of elements of the title's tag, within the title.
        self.containers = 0  # Of ENDS, opened since the title.

    def _level(self, tag: str, attributes: dict[str, str | None]) -> int:
        classes = attributes.get("class") or ""
        opens = "aria-expanded" in attributes and (tag in ("button", "a") or attributes.get("role") == "button")
        if opens or (tag == "button" and "accordion" in classes) or _QUESTION_CLASS.search(classes):
            return LEVELS.get(tag, LABELLED)
        starts_paragraph = tag in ("b", "strong") and "".join(self.target[-2:]).rstrip().endswith("<p>")
        return LEVELS.get(tag, EMPHASISED if starts_paragraph else 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "script" and "ld+json" in (attributes.get("type") or ""):
            self.scripts.append((self.getpos()[0], []))
        marks = f"{attributes.get('class')} {attributes.get('id')}"
        is_icon = self.open_title and attributes.get("aria-hidden") == "true"
        is_margin = tag == "aside" and not re.search("note|warn|tip|info|callout", marks)
        if self.furniture or (
            tag not in VOID | {"body", "html"} and (tag in FURNITURE or is_icon or is_margin or _UNREAD.search(marks))
        ):
            self.furniture = self.furniture or tag
            self.furniture_depth += tag == self.furniture
            return
        if (
            self.open_title in ("div", "li", "section", "article")
            and tag in LEVELS
            and not "".join(self.target).strip()
        ):
            self.titles.pop()  # The element marked as a question wraps its heading and its answer.
            self.open_title = ""
        if self.open_title == "dt" and tag in ("dd", "dt"):  # Its end tag is optional.
            self.handle_endtag("dt")
        self.depth += tag == self.open_title
        self.containers += tag in ENDS
        if not self.open_title and (level := self._level(tag, attributes)):
            self.titles.append((level, self.getpos()[0], [], []))
            self.target, self.open_title, self.depth, self.containers = self.titles[-1][2], tag, 1, 0
        elif not (self.open_title and tag == "a"):
            self._write("<p>" if tag == "p" else self.get_starttag_text() or "")
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th") and self.rows:
            self.rows[-1].append([])

    def handle_endtag(self, tag: str) -> None:
        if self.furniture:
            self.furniture_depth -= tag == self.furniture
            self.furniture = self.furniture if self.furniture_depth else ""
        elif (
            tag == self.open_title
            and self.titles[-1][0] == EMPHASISED
            and not asks("".join(self.target))
            and self.titles[1:]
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
        if self.rows and self.rows[-1]:
            self.rows[-1][-1].append(source)

    def handle_data(self, data: str) -> None:
        if not self.furniture:
            self._write(escape(data, quote=False))
        elif self.scripts and self.lasttag == "script" and "ld+json" in (self.get_starttag_text() or ""):
            self.scripts[-1][1].append(data)


def read_page(out: Collector, choice: Choice) -> None:
    page = _Page()
    page.feed(read_text(out.path).replace("<![", "&lt;!["))
    for line, parts in page.scripts:
        if '"Question"' in (source := "".join(parts)):
            try:
                Walker(out).walk(parse_json(source, out.path, line))
            except ChatbotError:
                out.skip(f"line {line}", "its FAQPage data is not valid JSON, so the page's text was read")
    if out.document.entries:
        for entry in out.document.entries:
            entry.questions = [" ".join(unescape(question).split()) for question in entry.questions]
            entry.answer = entry.answer if "<" in entry.answer else unescape(entry.answer)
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
