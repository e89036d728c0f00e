"""Format Markdown line by line: fenced code, headings, bullets and the definitions of links.

A full parser would reflow and renumber an answer that was never meant as Markdown. Here its lines stay as typed, and
so do numbered lists, quotations, tables and rules, which read well as they are.
"""

import re
from typing import Literal, NamedTuple

from chatbot.text.markup.markdown_inline import Inline
from chatbot.text.markup.styled import Styled, Writer

LONGEST_DEFINED_ADDRESS = 2000  # It is repeated at each use.
FEWEST_BULLETS = 2  # One starred line is a footnote.
_FENCE = re.compile(r" *+(?P<marks>`{3,}+(?!.*`)|~{3,}+(?= *+\w*+\s*$))")
_HEADING = re.compile(r"(?P<marks>#{1,6}) ++(?P<title>\S.*)")
_STARRED = re.compile(r"^( *+)\*(?= ++\*{0,3}[^*\s])", re.M)
_ITEM = re.compile(r"\s*+(?:[-*+]|\d++[.)]) ")
_DEFINITION = re.compile(
    r" {0,3}\[(?P<label>[^\[\]]++)\]: *+"
    rf"<?(?P<address>(?:https?://|mailto:|/)[^\s<>]{{1,{LONGEST_DEFINED_ADDRESS}}}+)>?"
    r"""(?: ++(?:"[^"]*+"|'[^']*+'))?\s*$"""
)
_CODE_INDENTS = ("    ", "\t")


class Block(NamedTuple):
    kind: Literal["prose", "code", "heading", "definition", "blank"]
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def _fenced(lines: list[str], start: int, marks: str) -> list[str]:
    """The lines from `start` up to the closing fence, or to the end."""
    for at in range(start, len(lines)):
        if (line := lines[at].strip()).startswith(marks) and not line.strip(marks[0]):
            return lines[start:at]
    return lines[start:]


def _title(lines: list[str], at: int) -> str | None:
    """One `#` is as often a shell's prompt or a comment, so it needs a capital and a heading's place."""
    if not (heading := _HEADING.match(lines[at])):
        return None
    title, is_set_apart = heading["title"].rstrip(), at == 0 or not "".join(lines[at + 1 : at + 2]).strip()
    if heading["marks"] == "#" and (title[0].islower() or not is_set_apart):
        return None
    return title.removesuffix(" " + heading["marks"])


def _blocks(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    at, in_list = 0, False
    while at < len(lines):
        line, follows_prose = lines[at], bool(blocks) and blocks[-1].kind == "prose"
        fence = _FENCE.match(line)
        if not line.strip():
            blocks.append(Block("blank", [""]))
        elif fence and at + 1 < len(lines) and not (follows_prose and set(line) == {"~"}):  # Tildes may underline.
            blocks.append(Block("code", _fenced(lines, at + 1, fence["marks"])))
            at += len(blocks[-1].lines) + 1
        elif line.startswith(_CODE_INDENTS) and not follows_prose and not in_list:
            blocks.append(Block("code", [line]))
        elif title := _title(lines, at):
            blocks.append(Block("heading", [title]))
        elif _DEFINITION.match(line):
            blocks.append(Block("definition", [line]))
        elif follows_prose and not _ITEM.match(line):
            blocks[-1].lines.append(line)
        else:
            blocks.append(Block("prose", [line]))
            in_list = bool(_ITEM.match(line)) or (in_list and line[0].isspace())
        at += 1
    return blocks


def formatted(text: str, has_entities: bool = True) -> Styled:
    """`has_entities` is False for text whose entities have been read already."""
    blocks, writer = _blocks(text.split("\n")), Writer()
    definitions = [found for block in blocks if block.kind == "definition" and (found := _DEFINITION.match(block.text))]
    inline = Inline(writer, {found["label"]: found["address"] for found in definitions}, has_entities)
    has_bullets = sum(block.kind == "prose" and bool(_STARRED.match(block.text)) for block in blocks) >= FEWEST_BULLETS
    for block in blocks:
        start = writer.length
        if block.kind == "definition":
            continue
        if block.kind == "code":
            writer.write(block.text, "code")
        elif block.kind == "heading":
            inline.write(block.text)
            writer.style_from(start, "strong")
        else:
            inline.write(_STARRED.sub(r"\1-", block.text) if has_bullets else block.text)
        if writer.length:
            writer.write("\n")
    for found in definitions:
        if found["address"] not in inline.shown_addresses:
            writer.write(found[0] + "\n")
    return writer.styled()
