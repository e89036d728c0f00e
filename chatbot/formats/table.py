"""Rows of cells to entries, whatever file they came from."""

from collections.abc import Sequence

from chatbot.errors import ChatbotError
from chatbot.formats.columns import HEADER_SEARCH, Choice, NoColumns, Rows, asks, find_layout
from chatbot.formats.fields import details_of, plain_name, roles_of, split_phrasings, unguard
from chatbot.formats.source import MAX_COLUMNS, Collector
from chatbot.knowledge.editing import MAX_CELL
from chatbot.knowledge.entry import PLAIN, Entry

AZURE_COLUMNS = {"qna id", "is context only", "suggested questions"}


def _phrasings(cell: str, listed: bool) -> list[str]:
    if (literal := unguard(cell, is_question=True)) != cell:
        return [literal]
    return split_phrasings(cell, listed) if "\n" in cell or "|" in cell or ";" in cell or "；" in cell else [cell]


def _read_labelled(out: Collector, rows: Rows, label: str) -> None:
    """Each question is a row, marked as one in its first cell, with its answer in the row below."""
    questions: list[str] = []
    for number, row in enumerate(rows, 1):
        role, text = roles_of(tuple(row[:1])), ", ".join(filter(None, row[1:]))
        if "question" in role:
            out.add(questions, "", f"{label} {number - 1}")
            questions = [text]
        elif "answer" in role:
            out.add(questions, text, f"{label} {number - 1}")
            questions = []
    out.add(questions, "", f"{label} {len(rows)}")


def read_table(out: Collector, rows: Rows, choice: Choice, label: str = "row", separator: str = "") -> None:
    """Rows are numbered from 1. `separator` rejoins a last cell that it split for lack of quotes."""
    if max(map(len, rows), default=0) > MAX_COLUMNS:
        raise out.error("", f"more than {MAX_COLUMNS:,} columns, which is the limit")
    labels = [next(iter(roles_of((row[0],))), "") for row in rows[:6] if len(row) > 1 and row[0]]
    if labels[:4] == ["question", "answer"] * 2:
        _read_labelled(out, rows, label)
        return
    try:
        layout = find_layout(rows, choice)
    except ChatbotError as error:
        raise type(error)(f"{out.path}: {label.removesuffix('row').replace(', ', ': ')}{error}") from None
    asked, answered = layout.roles["question"], layout.roles["answer"][0]
    extras = {role: columns[0] for role, columns in layout.roles.items() if role not in ("question", "answer")}
    if "follow_ups" not in extras and (
        layout.header is None or plain_name(rows[layout.header][extras.get("key", 0)]) != "key"
    ):
        extras.pop("key", None)  # Nothing points at it, and a row number would keep rows of one answer apart.
    start = 0 if layout.header is None else layout.header + 1
    header: Sequence[str] = rows[start - 1] if start else ()
    if layout.guessed_header:
        out.skip(f"{label} {start}", f"taken as the header: {', '.join(filter(None, header))}")
    escaped = not AZURE_COLUMNS.isdisjoint(map(plain_name, header))
    sample = [row[asked[0]] for row in rows[start : start + 200] if len(row) > asked[0]]
    listed = {
        at: at != asked[0]
        or 3 * sum("|" in cell for cell in sample) > max(len(sample), 3)
        or (bool(header) and plain_name(header[at]).endswith("s"))
        for at in asked
    }
    widths = sorted(len(row) for row in rows[start : start + 200] if len(row) > 1)
    width = len(header) or (widths[len(widths) // 4] if widths else 0)
    needed, first, simple = (
        max(*asked, answered, *extras.values()) + 1,
        asked[0],
        len(asked) == 1 and not extras and not escaped,
    )
    append = out.document.entries.append

    for number, row in enumerate(rows[start:], start + 1):
        if simple and len(row) == width >= needed and row != header:
            # The usual row, without the calls below: it decides how quickly a large file loads.
            question, answer = row[first], row[answered].strip()
            plain = question and answer and question[0] != "'" != answer[0] and len(answer) + len(question) < MAX_CELL
            if (
                plain
                and question.isprintable()
                and "|" not in question
                and ";" not in question
                and "；" not in question
            ) and (question := " ".join(question.split())):
                append(Entry(answer, [question], PLAIN, f"{label} {number}"))
                continue
        if row == header:
            continue
        cells, place = [*row, *[""] * (needed - len(row))], f"{label} {number}"
        if separator and any(map(str.strip, cells[width:])) and answered == width - 1:
            if (
                cells[first].strip()
                and not cells[first].rstrip().endswith("?")
                and any(c.rstrip().endswith("?") for c in cells[answered:-1])
            ):
                raise out.error(
                    place, f"has more cells than the other rows; put quotes around text that holds {separator!r}"
                )
            cells[answered] = separator.join(cells[answered:]).rstrip(separator)
        elif separator and header and any(map(str.strip, cells[width:])):
            raise out.error(
                place, f"has {len(row)} cells and the header {width}; put quotes around text that holds {separator!r}"
            )
        answer = unguard(cells[answered].strip())
        details = details_of({role: unguard(cells[at]) for role, at in extras.items()}) if extras else PLAIN
        questions = [phrasing for at in asked for phrasing in _phrasings(cells[at].strip(), listed[at])]
        out.add(questions, answer.replace("\\n", "\n") if escaped else answer, place, details)


def read_sheets(out: Collector, sheets: dict[str, Rows], choice: Choice, kind: str = "sheet") -> None:
    """A sheet with no questions and answers, such as a cover, is skipped."""
    sheets = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
    refusals = []
    for name, rows in sheets.items():
        try:
            if len(sheets) > 1 and not _is_faq(rows, choice):
                raise NoColumns(
                    f"{out.path}: {kind} {name!r}: found no question and answer columns; name them with "
                    "--question-column and --answer-column"
                )
            read_table(out, rows, choice, f"{kind} {name!r}, row" if len(sheets) > 1 else "row")
        except NoColumns as refusal:
            refusals.append(refusal)
            out.skip(f"{kind} {name!r}", "no question and answer columns")
    if refusals and len(refusals) == len(sheets):
        raise refusals[0]


def _is_faq(rows: Rows, choice: Choice) -> bool:
    """Among several sheets, two columns of any text are not enough: it takes a header or cells that ask."""
    top = [row for row in rows[: 10 * HEADER_SEARCH] if any(row)][:HEADER_SEARCH]
    named = choice != Choice() or any("question" in roles_of(tuple(row)) and sum(map(bool, row)) > 1 for row in top)
    return named or 3 * sum(any(map(asks, row)) for row in top) > len(top)
