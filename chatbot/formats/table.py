"""Rows of cells to entries, whatever file they came from."""

from collections.abc import Sequence

from chatbot.errors import ChatbotError
from chatbot.formats.columns import HEADER_SEARCH, Choice, Layout, NoColumns, Rows, asks, find_layout, lasting_choice
from chatbot.formats.fields import details_of, is_true, plain_name, roles_of, split_phrasings, unguard
from chatbot.formats.source import MAX_COLUMNS, Collector
from chatbot.knowledge.editing import MAX_CELL
from chatbot.knowledge.entry import PLAIN, Entry
from chatbot.text.markup import visible_answer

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


class _RowReader:
    """Reads the rows under a header."""

    def __init__(self, out: Collector, rows: Rows, layout: Layout, separator: str) -> None:
        self.out, self.separator = out, separator
        self.start = 0 if layout.header is None else layout.header + 1
        self.header: Sequence[str] = rows[self.start - 1] if self.start else ()
        self.asked, self.answered = layout.roles["question"], layout.roles["answer"][0]
        self.extras = {role: columns[0] for role, columns in layout.roles.items() if role not in ("question", "answer")}
        names, sample = list(map(plain_name, self.header)), rows[self.start : self.start + 200]
        if "follow_ups" not in self.extras and "key" not in names:
            self.extras.pop("key", None)  # Nothing points at it, and a row number would keep one answer's rows apart.
        self.escaped = not AZURE_COLUMNS.isdisjoint(names)
        first = self.asked[0]
        piped = sum("|" in row[first] for row in sample if len(row) > first)
        self.lists_first = 3 * piped > max(len(sample), 3) or (bool(names) and names[first].endswith("s"))
        widths = sorted(len(row) for row in sample if len(row) > 1)
        self.width = len(self.header) or (widths[len(widths) // 4] if widths else 0)
        self.needed = max(*self.asked, self.answered, *self.extras.values()) + 1
        self.is_simple = len(self.asked) == 1 and not self.extras and not self.escaped and self.width >= self.needed

    def _rejoined(self, cells: list[str], place: str) -> str:
        """The answer of a row with too many cells, which a missing pair of quotes has split."""
        question_split = not cells[self.asked[0]].rstrip().endswith("?") and any(
            cell.rstrip().endswith("?") for cell in cells[self.answered : -1]
        )
        if self.answered == self.width - 1 and not question_split:
            return self.separator.join(cells[self.answered :]).rstrip(self.separator)
        if self.header or question_split:
            raise self.out.error(
                place, f"has more cells than the other rows; put quotes around text that holds {self.separator!r}"
            )
        return cells[self.answered]

    def read(self, row: Sequence[str], place: str) -> None:
        cells = [*row, *[""] * (self.needed - len(row))]
        is_split = self.separator and any(map(str.strip, cells[self.width :]))
        answer = unguard((self._rejoined(cells, place) if is_split else cells[self.answered]).strip())
        extras = {role: unguard(cells[at]) for role, at in self.extras.items()}
        stamp, is_learned = extras.pop("stamp", ""), is_true(extras.pop("learned", ""))
        questions = [
            q for at in self.asked for q in _phrasings(cells[at].strip(), at != self.asked[0] or self.lists_first)
        ]
        if self.escaped:
            answer = answer.replace("\\n", "\n")
        shown, learned = ([], questions) if is_learned else (questions, [])
        self.out.add(shown, answer, place, details_of(extras) if extras else PLAIN, learned, stamp)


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
        sheet = label.rpartition(", ")[0]
        raise type(error)(": ".join(filter(None, (str(out.path), sheet, str(error))))) from None
    reader = _RowReader(out, rows, layout, separator)
    lasting = lasting_choice(choice, layout, reader.header)
    # Sheets that name the chosen column differently can only be read again as they were this time.
    out.document.columns = lasting if not out.document.entries or lasting == out.document.columns else choice
    out.document.has_spare_columns |= reader.width > sum(map(len, layout.roles.values()))
    if layout.guessed_header:
        out.skip(f"{label} {reader.start}", f"taken as the header: {', '.join(filter(None, reader.header))}")
    header, asked, answered, append = reader.header, reader.asked[0], reader.answered, out.document.entries.append
    usual_width = reader.width if reader.is_simple else -1
    for number, row in enumerate(rows[reader.start :], reader.start + 1):
        if row == header:
            continue
        if len(row) == usual_width:
            # A row with nothing special skips the reader: this decides how quickly a large file loads.
            question, answer = " ".join(row[asked].split()), row[answered].strip()
            is_plain = question and answer and question[0] != "'" != answer[0] and row[asked].isprintable()
            if (
                is_plain
                and "|" not in question
                and ";" not in question
                and "；" not in question
                and len(question) + len(answer) < MAX_CELL
                and visible_answer(answer) == answer
            ):
                append(Entry(answer, [question], PLAIN, f"{label} {number}"))
                continue
        reader.read(row, f"{label} {number}")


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
