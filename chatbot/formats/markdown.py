"""FAQs in Markdown or plain text: headings, bold lines, `<details>`, or lines that start with "Q:"."""

import re
from collections.abc import Iterator
from itertools import accumulate

from chatbot.formats.columns import Choice
from chatbot.formats.delimited import read_delimited
from chatbot.formats.hidden_notices import report_hidden
from chatbot.formats.markdown_export import EXPORT_MARK, read_export
from chatbot.formats.outline import BARE, DISCLOSURE, EMPHASISED, LABELLED, Section, read_outline
from chatbot.formats.source import Collector, read_text
from chatbot.formats.table import read_table
from chatbot.text.markup import html_to_text
from chatbot.text.markup.excerpt import Excerpt
from chatbot.text.markup.hidden_markdown import visible_markdown, visible_text

LONGEST_ADDRESS = 2000  # It is copied to each link that names it.
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_HTML_HEADING = re.compile(r"\s*(?:<details[^<>]*>\s*)?<(h[1-6]|summary)\b", re.I)
_BOLD = re.compile(r"(?:[-*] |\d+\. )?(\*\*|__)([^*_].{0,400}?)\1(?:[:\\]|(?<=\?\*\*)(.*))?\s*")
_LABELLED = re.compile(r"(?:[-*] )?[*_]{0,2}(?:Q(?:uestion)? ?\d*[:：]|Q\d*\.|问[:：]).*")
_NOISE = re.compile(
    r"\s*(?:<a (?:name|id)=[^<>]*>\s*+(?:</a>)?|</?details[^<>]*>"
    r"|\[(?=[^\]]*\]\(#[^)]*\)\s*$)[^\]]*(?:top|contents).*)\s*",
    re.I,
)
_INLINE_ANSWER = re.compile(r"\s[*_]{0,2}A(?:nswer)?\d*:[*_]{0,2}\s")
_LISTED = re.compile(r"(?:\d+[.)]|[-*]) (?!\[)")
_DEFINITION = re.compile(rf"\[([^\[\]]+)\]: +(\S{{1,{LONGEST_ADDRESS}}})(?!\S)")
_RULE = re.compile(r"\s*(?:<hr ?/?>|-{3,}|\*{3,}|_{3,})\s*")


def _title(source: str) -> str:
    source = re.sub(r"\s#+$|\{#[^{}]*\}$", "", source.strip()[:2000])
    parts = re.split(r"(`[^`]+`)", source)
    for at in range(0, len(parts), 2):
        part = re.sub(
            r"</?(?:a|b|i|em|strong|code|span|summary|details|h\d)\b[^<>]*>|\*\*|(?<!\w)__|__(?!\w)", "", parts[at]
        )
        parts[at] = re.sub(r"\\([^\w\s])", r"\1", re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", part))
    return " ".join("".join(parts).split())


def _marks(lines: list[str]) -> Iterator[tuple[int, str, str, int]]:
    """For each line or heading: its level (0 for text), title, source and line number."""
    at, fence = 0, ""
    if lines[:1] == ["---"] and "---" in lines[1:40]:  # Front matter.
        at = lines.index("---", 1) + 1
    while at < len(lines):
        line, at = lines[at], at + 1
        following, opening = lines[at].strip() if at < len(lines) else "", _FENCE.match(line)
        if fence or opening:
            closes = fence and opening and opening[1].startswith(fence) and not line.strip(" `~")
            fence = "" if closes else fence or (opening[1] if opening else "")
            yield 0, "", line, at
        elif heading := _HEADING.match(line):
            yield len(heading[1]), _title(heading[2]), line, at
        elif tag := _HTML_HEADING.match(line):
            end = next((end for end in range(at - 1, min(at + 8, len(lines))) if f"</{tag[1]}>" in lines[end]), at - 1)
            title, _, rest = "\n".join(lines[at - 1 : end + 1]).partition(f"</{tag[1]}>")
            yield DISCLOSURE if len(tag[1]) > 2 else int(tag[1][1]), html_to_text(title), html_to_text(title), at
            yield 0, "", rest.replace("</details>", ""), at
            at = end + 1
        elif _LABELLED.fullmatch(line):
            wrapped = (
                not line.rstrip(" *_").endswith(("?", "？"))
                and following.endswith("?")
                and not _INLINE_ANSWER.search(f"{line} {following}")
            )
            title, *answer = _INLINE_ANSWER.split(f"{line} {following}" if wrapped else line, 1)
            yield LABELLED, _title(title.lstrip("-* ")), title, at
            yield from ((0, "", text, at) for text in answer)
            at += wrapped
        elif bold := _BOLD.fullmatch(line):
            yield EMPHASISED, _title(bold[2]), line.removesuffix(bold[3] or ""), at
            yield from [(0, "", bold[3], at)] if bold[3] else []
        elif (
            line.strip()
            and len(following) > 2
            and set(following) in ({"="}, {"-"})
            and (at == 1 or not lines[at - 2].strip())
            and line.rstrip()[-1] not in ".!"
        ):
            yield 1 if following[0] == "=" else 2, _title(line), f"{line}\n{following}", at
            at += 1
        elif (
            line.rstrip().endswith(("?", "？"))
            and len(line) < 300
            and (at == 1 or not lines[at - 2].strip() or _LISTED.match(line))
        ):
            yield BARE, _title(line), line, at
        elif not _NOISE.fullmatch(line):
            yield 0, "", line, at


def _sections(lines: list[str], numbers: list[int]) -> list[Section]:
    sections, bodies = list[Section](), list[list[str]]()
    for level, title, source, position in _marks(lines):
        if level:
            sections.append(Section(level, title, source, f"line {numbers[position - 1]}"))
            bodies.append([])
        elif bodies:
            bodies[-1].append(source)
    for section, body in zip(sections, bodies, strict=True):
        fenced = max((at for at, line in enumerate(body) if _FENCE.match(line)), default=-1)
        rules = [at for at, line in enumerate(body) if at > fenced and _RULE.fullmatch(line)]
        # A rule that ends an answer only divides; a line or two after the last one is the page's footer.
        if rules and sum(bool(line.strip()) for line in body[rules[-1] + 1 :]) <= (2 if section is sections[-1] else 0):
            body = body[: rules[-1]]
        section.body = "\n".join(body)
    return sections


def _numbered_lines(visible: Excerpt) -> dict[int, str]:
    """Each line under its number in the file."""
    lines = visible.text.split("\n")
    if not visible.cuts:
        return dict(enumerate(lines, 1))
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    return dict(zip(map(visible.line_of, starts), lines, strict=False))


def _inline_links(lines: dict[int, str]) -> dict[int, str]:
    """An answer is cut from its page, so a link defined at the page's foot must move into it."""
    definitions = {number: found for number, line in lines.items() if (found := _DEFINITION.match(line))}
    addresses, used = {found[1].lower(): found[2] for found in definitions.values()}, set()
    if not addresses:
        return lines

    def inline(link: re.Match[str]) -> str:
        if (name := (link[2] or link[1]).lower()) not in addresses:
            return link[0]
        used.add(name)
        return f"[{link[1]}]({addresses[name]})"

    text = re.sub(r"\[([^\[\]]+)\](?:\[([^\[\]]*)\])?(?![:(])", inline, "\n".join(lines.values()))
    moved = {number for number, found in definitions.items() if found[1].lower() in used}
    return {number: line for number, line in zip(lines, text.split("\n"), strict=True) if number not in moved}


def read_markdown(out: Collector, choice: Choice) -> None:
    text = read_text(out.path)
    if text.startswith(EXPORT_MARK):
        return read_export(out, text)
    visible = visible_text(text) if out.path.suffix.lower() == ".txt" else visible_markdown(text)
    out.cuts_markup = out.path.suffix.lower() == ".txt"  # It may prove to be a table, with HTML in its cells.
    report_hidden(out, visible)
    numbered = _inline_links(_numbered_lines(visible))
    lines = list(numbered.values())
    filled = [line for line in lines if line.strip()]
    rows = [line for line in filled if line.startswith("|")]
    if 2 * len(rows) > len(filled) and not any(line.rstrip("*_ ").endswith("?") for line in filled if line[0] != "|"):
        cells = (
            re.split(r"(?<!\\)\|", line.strip().strip("|")) if line.startswith("|") and line.strip("|-: ") else []
            for line in (numbered.get(number, "") for number in range(1, max(numbered) + 1))
        )
        return read_table(out, [[cell.strip().replace("\\|", "|") for cell in row] for row in cells], choice, "line")
    if (
        out.path.suffix.lower() == ".txt"
        and not any(map(_LABELLED.fullmatch, filled[:20]))
        and any(2 * sum(s in line for line in filled) > len(filled) for s in ("\t", "|", "?,", '","', "?;"))
    ):
        return read_delimited(out, choice)
    read_outline(out, _sections(lines, list(numbered)))
    if (
        not out.document.entries
        and out.path.suffix.lower() == ".txt"
        and filled
        and "," in filled[0]
        and len(filled[0]) < 80
    ):
        read_delimited(out, choice)
    return None
