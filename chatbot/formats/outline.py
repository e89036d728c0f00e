"""From a document's headings to entries: which are questions, which are topics and which belong to an answer."""

import re
from collections import Counter
from dataclasses import dataclass

from chatbot.formats.columns import asks
from chatbot.formats.source import Collector
from chatbot.knowledge.entry import PLAIN

# Levels below the six of headings.
DISCLOSURE, LABELLED, EMPHASISED, BARE = 7, 8, 9, 10
_NUMBERING = re.compile(r"^(?:Q(?:uestion)? ?\d*[:.)：]|问[:：]|\d+(?:\.\d+)*[.)](?=\s))\s*")
_ANSWER_LABEL = re.compile(r"^[*_]{0,2}(?:A(?:nswer)?\d*[:：]|答[:：])[*_]{0,2}\s*")
_CONTENTS = re.compile(r"(?:table of )?contents|index|toc", re.I)


@dataclass
class Section:
    level: int
    title: str
    raw_title: str  # As it should read inside an answer.
    place: str
    body: str = ""


def _question_level(sections: list[Section]) -> int:
    """The level that asks most often; if none does, the one with most text under it."""
    asking = Counter(
        section.level for section in sections if asks(section.title) or section.level in (DISCLOSURE, LABELLED)
    )
    marked = Counter({level: count for level, count in asking.items() if level != BARE})
    # Bare lines that end in "?" are the questions only where the headings hardly ask.
    if marked.total() > 1 or (marked and asking[BARE] < 2):
        asking = marked
    counts = asking or Counter(section.level for section in sections if section.body.strip())
    return max(counts, key=lambda level: (counts[level], -level if asking else level), default=0)


def read_outline(out: Collector, sections: list[Section]) -> None:
    level = _question_level(sections)
    topic, title_level = "", min((s.level for s in sections), default=0)
    titled = sum(section.level == title_level for section in sections) == 1 and title_level < level
    groups: list[tuple[list[Section], list[str], str]] = []
    current: list[str] | None = None
    for at, section in enumerate(sections):
        following = sections[at + 1].level if at + 1 < len(sections) else 0
        heads_questions = section.level < following <= level
        stray = (
            section.level > level
            and section.level < BARE
            and section.title.endswith("?")
            and (current is None or (section.level < DISCLOSURE and not "".join(current).strip()))
        )
        if (
            section.level == level or stray or (section.level < level and not heads_questions and asks(section.title))
        ) and not _CONTENTS.fullmatch(section.title):
            if (
                current is not None
                and not "".join(current).strip()
                and groups[-1][0][-1].level == section.level <= 6
                and asks(groups[-1][0][-1].title)
            ):
                groups[-1][0].append(section)  # Headings in a row are phrasings of one question.
                current.append(section.body)
            else:
                groups.append(([section], current := [section.body], topic))
        elif section.level > level and current is not None:
            current += [section.raw_title, section.body]
        elif section.level < level:
            current = None
            topic = "" if titled and section.level == title_level else section.title
            if not heads_questions and section.body.strip() and groups:
                out.skip(section.place, f'"{section.title[:60]}" is not a question')
    for headings, parts, topic in groups:
        answer = _ANSWER_LABEL.sub("", "\n".join(parts).strip())
        out.add(
            [_NUMBERING.sub("", heading.title) for heading in headings],
            answer,
            headings[0].place,
            PLAIN._replace(topic=topic),
        )
