"""The Markdown that `export` writes, which reads back exactly."""

import json
import re
from collections.abc import Iterable

from chatbot.formats.fields import LEARNED, STAMP
from chatbot.formats.source import Collector
from chatbot.knowledge.entry import Details, Entry

EXPORT_MARK = "<!-- chatbot export: each ## line is a phrasing; a backslash keeps a line as text -->"
NO_QUESTION = "(learned phrasings only)"
_ESCAPED = re.compile(r"^(\\*(?:## |<!-- \{))", re.M)


def _add(out: Collector, headings: list[str], comment: str | None, answer: str, place: str) -> None:
    try:
        fields = json.loads(comment or "{}")
        learned, stamp = [str(phrasing) for phrasing in fields.pop(LEARNED, ())], str(fields.pop(STAMP, ""))
        details = Details.from_fields(fields)
    except (ValueError, TypeError, RecursionError):
        raise out.error(place, "the comment under this question is damaged") from None
    out.add([heading for heading in headings if heading != NO_QUESTION], answer, place, details, learned, stamp)


def read_export(out: Collector, text: str) -> None:
    before, *blocks = re.split(r"^((?:## .*\n)+)(?:<!-- (\{.*\}) -->\n)?", text + "\n", flags=re.M)
    line = before.count("\n") + 1
    for headings, comment, body in zip(blocks[::3], blocks[1::3], blocks[2::3], strict=True):
        answer = re.sub(r"^\\(\\*(?:## |<!-- \{))", r"\1", body, flags=re.M)
        _add(out, [heading.removeprefix("## ") for heading in headings.split("\n")], comment, answer, f"line {line}")
        comment_lines = 1 if comment else 0
        line += headings.count("\n") + comment_lines + body.count("\n")


def to_markdown(entries: Iterable[Entry]) -> str:
    """Learned phrasings go in a comment, so that the page does not show them."""
    blocks = [EXPORT_MARK]
    for entry in entries:
        lines = [f"## {question}" for question in entry.questions or [NO_QUESTION]]
        extras = entry.details._asdict() | {LEARNED: entry.learned, STAMP: entry.stamp}
        if extras := {name: value for name, value in extras.items() if value}:
            comment = json.dumps(extras, ensure_ascii=False).replace(">", "\\u003e")
            lines.append(f"<!-- {comment} -->")
        blocks += ["\n".join(lines), _ESCAPED.sub(r"\\\1", entry.answer)]
    return "\n\n".join(blocks) + "\n"
