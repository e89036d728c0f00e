"""Find a table's header, and which columns hold the questions and the answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from chatbot.errors import ChatbotError
from chatbot.formats.fields import plain_name, roles_of
from chatbot.knowledge.entry import Choice

HEADER_SEARCH, SAMPLE = 30, 500
_ASKS = re.compile(
    r"(?:how|what|when|where|which|who|why|can|could|do|does|is|are|will|should|i|my)\b(?!.*[.!]$)"
    r"|.*[?？؟吗呢]\W{0,2}$",
    re.I | re.S,
)
_NOT_PROSE = re.compile(
    r"[\W\d_]*|(?:https?://|www\.)\S+|\S+@\S+|[A-Za-z]{0,4}[-_]?\d+|true|false|[\d\W]+(?:T[\d\W]+Z?|[AP]M)", re.I
)
FLAGS = "--question-column and --answer-column"

Rows = Sequence[Sequence[str]]


@dataclass
class Layout:
    roles: dict[str, list[int]]
    header: int | None  # Its place among the rows.
    guessed_header: bool = False


class NoColumns(ChatbotError):
    """The table holds no questions and answers at all, which is no fault in one sheet of several."""


def asks(text: str) -> bool:
    return _ASKS.match(text.strip()) is not None


def _column(rows: Rows, at: int) -> list[str]:
    return [cell for row in rows if at < len(row) and (cell := row[at].strip())]


def _named(wanted: str, names: Sequence[str], width: int) -> int:
    plain = list(map(plain_name, names))
    if plain_name(wanted) in plain:
        return plain.index(plain_name(wanted))
    at = int(wanted) - 1 if wanted.isdecimal() else ord(wanted.upper()) - ord("A") if len(wanted) == 1 else -1
    if not 0 <= at < width:
        raise NoColumns(
            f"there is no column {wanted!r}; the first row has {', '.join(repr(name[:30]) for name in names)}"
        )
    return at


def _listed(columns: Sequence[int], titles: Sequence[str]) -> str:
    return " or ".join(f"{at + 1} ({titles[at][:30]!r})" if at < len(titles) else str(at + 1) for at in sorted(columns))


def _infer(body: Rows, roles: dict[str, list[int]], titles: Sequence[str]) -> None:
    """Fill in the question or answer column from what the cells hold."""
    taken = {at for columns in roles.values() for at in columns}
    columns = {at: _column(body, at) for at in range(max(map(len, body), default=0)) if at not in taken}
    filled = {at: cells for at, cells in columns.items() if 2 * len(cells) >= len(body) and cells}
    prose = {
        at: cells for at, cells in filled.items() if fmean(not _NOT_PROSE.fullmatch(cell[:200]) for cell in cells) > 0.5
    }
    length = {at: fmean(map(len, cells)) for at, cells in filled.items()}

    def unclear(role: str, among: Sequence[int]) -> ChatbotError:
        return ChatbotError(f"the {role}s could be in column {_listed(among, titles)}; name it with --{role}-column")

    if "question" not in roles:
        asking = {at: fmean(map(asks, cells)) for at, cells in prose.items()}
        ranked = sorted(asking, key=lambda at: -asking[at])
        if not ranked or (len(filled) < 2 and "answer" not in roles):
            raise NoColumns(f"found no question and answer columns; it needs both, or name them with {FLAGS}")
        if len(ranked) == 1 and "answer" not in roles and asking[ranked[0]] < 0.3:
            raise NoColumns(f"no column looks like questions; name the columns with {FLAGS}")
        if len(ranked) > 1 and asking[ranked[0]] - asking[ranked[1]] < 0.25:
            # Two columns with nothing to tell them apart follow the usual order, unless the first looks like labels.
            ranked, first = sorted(ranked), prose[min(ranked)]
            labels = len(set(first)) < 0.7 * len(first) or (
                median(len(cell.split()) for cell in first) < 2 and first[0].isascii()
            )
            if len(ranked) > 2 or "answer" in roles or labels or asking[ranked[1]] > 0.5:
                raise unclear("question", ranked)
        roles["question"] = ranked[:1]
    if "answer" not in roles:
        rest = [at for at in prose if at not in roles["question"]] or [at for at in filled if at > roles["question"][0]]
        rest.sort(key=lambda at: -length[at])
        if not rest:
            raise NoColumns("found no answer column; name it with --answer-column")
        if len(rest) > 1 and length[rest[0]] < 1.5 * length[rest[1]]:
            raise unclear("answer", rest)
        roles["answer"] = rest[:1]
    for at, cells in columns.items():
        if (
            "link" not in roles
            and at not in roles["answer"]
            and cells
            and all(cell.startswith("http") for cell in cells)
        ):
            roles["link"] = [at]


def _looks_like_titles(first: Sequence[str], rest: Rows) -> bool:
    """Unknown column names are short and bare, where the cells below them are sentences."""
    bare = all(
        len(cell.split()) <= 4 and not re.search(r"[.?!？。！]\s*$", cell) and not _NOT_PROSE.fullmatch(cell[:200])
        for cell in first
        if cell.strip() not in ("", "#")
    )
    below = [cells for at in range(len(first)) if (cells := _column(rest, at))]
    return bare and any(
        fmean(cell[-1] in "?？" for cell in cells) > 0.6 or min(len(cell.split()) for cell in cells) > 4
        for cells in below
    )


def lasting_choice(choice: Choice, layout: Layout, header: Sequence[str]) -> Choice:
    """The chosen columns by their headers where they have one of their own, since a column may move."""
    names = list(map(plain_name, header))

    def lasting(given: str | None, role: str) -> str | None:
        at = layout.roles[role][0]
        is_named = at < len(names) and len(names[at]) > 1 and not names[at].isdecimal() and names.count(names[at]) == 1
        return header[at].strip() if given and is_named else given

    return Choice(lasting(choice.question, "question"), lasting(choice.answer, "answer"))


def find_layout(rows: Rows, choice: Choice) -> Layout:
    filled = [(at, row) for at, row in enumerate(rows[: 4 * SAMPLE]) if sum(map(bool, map(str.strip, row))) > 1]
    if not filled:
        raise NoColumns(
            "it needs a question column and an answer column, and has "
            + ("only one" if any(map(any, rows)) else "no rows")
        )
    wanted = {role: name for role, name in (("question", choice.question), ("answer", choice.answer)) if name}
    named = [(at, row, roles_of(tuple(row))) for at, row in filled[:HEADER_SEARCH]]
    headers = [
        *(
            found
            for found in named
            if set(map(plain_name, found[1]))
            & {plain_name(n) for n in wanted.values() if not n.isdecimal() and len(n) > 1}
        ),
        *(found for found in named if {"question", "answer"} <= found[2].keys()),
        *(
            found
            for found in named[:3]
            if {"question", "answer"} & roles_of(tuple(found[1]), loose=False).keys() and max(map(len, found[1])) < 40
        ),
    ]
    start, titles, roles = headers[0] if headers else (*filled[0], {})
    rest = [row for at, row in filled if at > start][:SAMPLE]
    has_header = bool(headers) or (bool(rest) and _looks_like_titles(titles, rest))
    roles = dict(roles)
    all_answers = [at for at, title in enumerate(titles) if "answer" in roles_of((title,))]
    for role, name in wanted.items():
        at = _named(name, titles, max(len(row) for _, row in filled))
        roles = {r: kept for r, columns in roles.items() if (kept := [c for c in columns if c != at])} | {role: [at]}
    if len(all_answers) > 1 and len(roles.get("question", ())) > 1 and "answer" in wanted:
        # Pairs side by side: an answer's questions are those since the answer before it.
        chosen = roles["answer"][0]
        before = max((at for at in all_answers if at < chosen), default=-1)
        roles["question"] = [at for at in roles["question"] if before < at < chosen] or roles["question"][:1]
    if len(rivals := [at for at in roles.get("answer", []) if _column(rest, at)]) > 1:
        raise ChatbotError(f"the answers could be in column {_listed(rivals, titles)}; name one with --answer-column")
    roles |= {"answer": rivals} if rivals else {}
    if not {"question", "answer"} <= roles.keys():
        _infer(rest if has_header else [titles, *rest], roles, titles)
    return Layout(roles, start if has_header else None, has_header and not headers)
