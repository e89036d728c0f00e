"""Excel and OpenDocument workbooks: every visible sheet, with merged cells filled and links kept."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from html import unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from chatbot.errors import ChatbotError
from chatbot.formats.cells import shown
from chatbot.formats.columns import Choice
from chatbot.formats.fields import roles_of
from chatbot.formats.source import MAX_COLUMNS, Collector, check_size, open_archive
from chatbot.formats.table import read_sheets
from chatbot.knowledge.editing import MAX_CELL

MAX_CELLS, MAX_ROWS = 20_000_000, 1 << 20
_TABLE, _TEXT = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}", "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"

Box = tuple[int, int, int, int]  # First row, first column, last row and last column, from 0.


class Sheet:
    def __init__(self, path: Path, name: str) -> None:
        self.where, self.name, self.cells = f"{path}: sheet {name!r}", name, 0
        self.rows: list[list[str]] = []
        self.merges: list[Box] = []
        self.links: list[tuple[int, int, str]] = []

    def count(self, cells: int) -> None:
        self.cells += cells
        if self.cells > MAX_CELLS or len(self.rows) > MAX_ROWS:
            raise ChatbotError(f"{self.where}: over {MAX_CELLS:,} cells or {MAX_ROWS:,} rows, which is the limit")

    def append(self, row: list[str], times: int = 1) -> None:
        while row and not row[-1]:
            row.pop()
        self.count(len(row) * times)
        self.rows += [list(row) for _ in range(min(times, MAX_ROWS + 1))]

    def finished(self) -> list[list[str]]:
        header = next(
            (roles for row in self.rows[:30] if {"question", "answer"} <= (roles := roles_of(tuple(row))).keys()), {}
        )
        for row, column, address in self.links:
            text = self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else ""
            if (
                text
                and column not in header.get("question", ())
                and address.removeprefix("mailto:").rstrip("/") not in text
            ):
                self.rows[row][column] = address if column in header.get("link", ()) else f"{text} ({address})"
        # Only down: a cell merged across columns is a title, and filling it would make a question of it.
        for top, left, bottom, _ in self.merges:
            if top < len(self.rows) and left < len(self.rows[top]):
                for below in self.rows[top + 1 : bottom + 1]:
                    self.count(left + 1)
                    below += [""] * (left + 1 - len(below))
                    below[left] = self.rows[top][left]
        width = max(map(len, self.rows), default=0)
        self.count(sum(width - len(row) for row in self.rows if row))
        return [row and row + [""] * (width - len(row)) for row in self.rows]


def _attributes(xml: bytes, tag: str) -> Iterator[dict[str, str]]:
    """The streaming reader skips merges and links, and a full parse for them would double the time."""
    for found in re.finditer(rb"%s( [^<>]*)>" % tag.encode(), xml):
        if re.search(rb"<(?:\w+:)?$", xml[max(0, found.start() - 12) : found.start()]):
            yield {name: unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', found[1].decode())}


def _xlsx(path: Path) -> Iterator[Sheet]:
    import openpyxl
    from openpyxl.utils import range_boundaries

    with open_archive(path) as archive, path.open("rb") as file:
        for source in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            if source.sheet_state != "visible":
                continue
            sheet, part = Sheet(path, source.title), source._worksheet_path
            source.reset_dimensions()  # Some programs state a wrong size.
            for row in source.iter_rows():
                sheet.append(
                    [
                        c.value
                        if c.data_type == "s" and c.value
                        else shown(None if c.data_type == "e" else c.value, c.number_format)
                        for c in row[: MAX_COLUMNS + 1]
                    ]
                )
            xml, (folder, _, name) = archive.read(part), part.rpartition("/")
            for merge in _attributes(xml, "mergeCell"):
                left, top, right, bottom = range_boundaries(merge["ref"])
                sheet.merges.append((top - 1, left - 1, bottom - 1, right - 1))
            if (relations := f"{folder}/_rels/{name}.rels") in archive.namelist():
                targets = {link["Id"]: link["Target"] for link in _attributes(archive.read(relations), "Relationship")}
                for link in _attributes(xml, "hyperlink"):
                    if "id" in link:
                        left, top, _, _ = range_boundaries(link["ref"])
                        anchor = "#" + link["location"] if "location" in link else ""
                        sheet.links.append((top - 1, left - 1, targets[link["id"]] + anchor))
            for found in (
                re.finditer(rb'<c r="([A-Z]+\d+)"[^<>]*><f[^<>]*>HYPERLINK\((?:"|&quot;)(.*?)(?:"|&quot;)', xml)
                if b"HYPERLINK(" in xml
                else ()
            ):
                left, top, _, _ = range_boundaries(found[1].decode())
                sheet.links.append((top - 1, left - 1, unescape(found[2].decode())))
            yield sheet


def _xls(path: Path) -> Iterator[Sheet]:
    import xlrd

    check_size(path)
    book = xlrd.open_workbook(path, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        value = xlrd.xldate_as_datetime(cell.value, book.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value
        pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        return shown(bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else value, pattern)

    for source in book.sheets():
        if not source.visibility:
            sheet = Sheet(path, source.name)
            for row in source.get_rows():
                sheet.append(list(map(text, row)))
            sheet.merges = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
            sheet.links = [
                (link.frowx, link.fcolx, link.url_or_path) for link in source.hyperlink_list if link.type == "url"
            ]
            yield sheet


def _ods_text(element: ElementTree.Element) -> str:
    spaces = {
        _TEXT + "s": " " * min(int(element.get(_TEXT + "c", 1)), MAX_CELL),
        _TEXT + "tab": "\t",
        _TEXT + "line-break": "\n",
    }
    return spaces.get(element.tag) or (element.text or "") + "".join(
        _ods_text(child) + (child.tail or "") for child in element
    )


def _ods_row(sheet: Sheet, element: ElementTree.Element, top: int) -> list[str]:
    row: list[str] = []
    for cell in element:
        text = "\n".join(map(_ods_text, cell.findall(_TEXT + "p")))
        if (height := int(cell.get(_TABLE + "number-rows-spanned", 1))) > 1:
            sheet.merges.append((top, len(row), top + height - 1, len(row)))
        sheet.links += [
            (top, len(row), link.get("{http://www.w3.org/1999/xlink}href", "")) for link in cell.iter(_TEXT + "a")
        ]
        row += [text] * min(int(cell.get(_TABLE + "number-columns-repeated", 1)), MAX_COLUMNS + 1 - len(row))
    return row


def _ods(path: Path) -> Iterator[Sheet]:
    """OpenDocument stores each cell's text as shown."""
    hidden, sheet, blank = set[str | None](), Sheet(path, ""), 0
    with open_archive(path) as archive:
        for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
            if element.tag == _TABLE + "table":
                if event == "start":
                    sheet, blank = Sheet(path, element.get(_TABLE + "name", "")), 0
                elif element.get(_TABLE + "style-name") not in hidden:
                    yield sheet
            elif event == "end" and element.tag == _TABLE + "table-row":
                row, times = (
                    _ods_row(sheet, element, len(sheet.rows) + blank),
                    int(element.get(_TABLE + "number-rows-repeated", 1)),
                )
                if any(row):  # A sheet ends with a million blank rows, written as one.
                    sheet.append([], blank)
                    sheet.append(row, times)
                blank = 0 if any(row) else blank + times
                element.clear()
            elif (
                event == "end"
                and element.tag == _STYLE + "style"
                and any(part.get(_TABLE + "display") == "false" for part in element)
            ):
                hidden.add(element.get(_STYLE + "name"))


READERS: dict[str, Callable[[Path], Iterator[Sheet]]] = {".xlsx": _xlsx, ".xlsm": _xlsx, ".xls": _xls, ".ods": _ods}


def read_workbook(out: Collector, choice: Choice) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = list(READERS[out.path.suffix.lower()](out.path))
    except ChatbotError:
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in the ZIP, XML or spreadsheet library.
        raise out.error("", f"damaged, or not a real {out.path.suffix} workbook ({error})") from error
    read_sheets(out, {sheet.name: sheet.finished() for sheet in sheets}, choice)
