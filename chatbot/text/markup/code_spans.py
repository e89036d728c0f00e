"""Find what Markdown shows as typed: code, escaped characters and the opening of a comment that never closes."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from chatbot.text.markup.excerpt import Span, blanked

_MARK = re.compile(
    r"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)|^(?P<indent> {4}|\t)"
    r"|(?P<escape>\\[\\`<~{])|(?P<backticks>`+)|(?P<comment><!--)",
    re.M,
)
_CLOSING_FENCE = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t\r]*+$", re.M)
# Under a list item or a tag, indented lines are only its content.
_INDENTED_CODE = re.compile(
    r"^(?![-*+] |\d+[.)] |<)\S.*+\n(?: *+\n)+(?P<code>(?: {4}|\t).*+(?:\n(?: {4}|\t|(?=\n)).*+)*)", re.M
)
_PARAGRAPH_END = re.compile(r"\n(?=[ \t\r]*+(?:\n|<!--|#{1,6} |[-*+|] |```))")
_HEADING = re.compile(r"\n#{1,6} ")
_COMMENT_START, _COMMENT_END = re.compile("<!--"), re.compile("-->")
_ENDS_LINE = re.compile(r"-->[ \t]{0,20}$", re.M)
_ALONE_ON_LINE = re.compile(r"^[ \t]*+(?=<!--)|(?=<!--[ \t]*+$)", re.M)


class _Places:
    """Where a pattern matches, found once, so that asking from many positions does not reread the text."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._starts = [*(found.start() for found in pattern.finditer(text)), len(text)]

    def after(self, position: int) -> int:
        """The next match, or the text's end."""
        return self._starts[bisect_right(self._starts, position)]


class _Scanner:
    def __init__(self, text: str, is_html: bool) -> None:
        self.text, self.is_html = text, is_html
        self.paragraph_ends, self.headings = _Places(_PARAGRAPH_END, text), _Places(_HEADING, text)
        self.comment_starts, self.comment_ends = _Places(_COMMENT_START, text), _Places(_COMMENT_END, text)
        self.block_comments = {found.end() for found in _ALONE_ON_LINE.finditer(text)}
        self.indented = {} if is_html else dict(found.span("code") for found in _INDENTED_CODE.finditer(text))
        self.backtick_runs: defaultdict[str, list[int]] = defaultdict(list)
        for run in re.finditer("`+", text):
            self.backtick_runs[run[0]].append(run.start())

    def literals(self) -> Iterator[Span]:
        at = 0
        while mark := _MARK.search(self.text, at):
            if mark.lastgroup == "comment" and (end := self._comment_end(mark.start())):
                at = end  # Backticks in a comment open no code.
            elif end := self._literal_end(mark):
                at = end
                yield Span(mark.start(), end)
            else:
                at = mark.end()

    def _comment_end(self, start: int) -> int | None:
        """A comment that opens within a sentence swallows a heading only if a closing mark of its own ends a line."""
        closing = self.comment_ends.after(start)
        ends_a_line = _ENDS_LINE.match(self.text, closing) and closing < self.comment_starts.after(start)
        if self.is_html or start in self.block_comments or ends_a_line or closing < self.headings.after(start):
            return min(closing + len("-->"), len(self.text))
        return None

    def _literal_end(self, mark: re.Match[str]) -> int | None:
        if mark.lastgroup == "fence":
            fences = _CLOSING_FENCE.finditer(self.text, mark.end())
            return next((fence.end() for fence in fences if fence[1].startswith(mark["fence"])), len(self.text))
        if mark.lastgroup == "indent":
            return self.indented.get(mark.start())
        if mark.lastgroup == "backticks":
            runs = self.backtick_runs[mark[0]]
            closing = bisect_right(runs, mark.start())
            if closing < len(runs) and runs[closing] < self.paragraph_ends.after(mark.start()):
                return runs[closing] + len(mark[0])
            return None
        return mark.end()


def without_code(text: str, is_html: bool = False) -> str:
    """The text with filler in place of code, so that what is found in it has the same offsets in `text`."""
    return blanked(text, _Scanner(text, is_html).literals())
