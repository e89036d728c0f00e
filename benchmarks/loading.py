"""Read and store each format at 100 and 100,000 rows, encoding and search indexes aside, beside a bare CSV import."""

import csv
import json
import sqlite3
import tempfile
from contextlib import closing
from html import escape
from pathlib import Path
from zipfile import ZipFile

from common import Timer, header, parser, row, titles

from chatbot.files import collector_paused
from chatbot.formats.export import export
from chatbot.formats.readers import read_file
from chatbot.knowledge import history
from chatbot.knowledge.entry import Entry
from chatbot.knowledge.reloading.recognising import load
from chatbot.knowledge.store import Store

OPEN_DOCUMENT = (
    '<d xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" '
    'xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><table:table>{}</table:table></d>'
)


def bare(path: Path, database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection, path.open(encoding="utf-8", newline="") as file:
        connection.execute("CREATE TABLE faq (question, answer)")
        connection.executemany("INSERT INTO faq VALUES (?, ?)", csv.reader(file))
        connection.commit()


def ours(path: Path, folder: Path) -> int:
    with (
        collector_paused(),
        closing(Store(folder, create=True)) as store,
        store.writing(),
        history.recording(store, "load"),
    ):
        return load(store, [read_file(path)])[0].questions


def write_files(folder: Path, pairs: list[tuple[str, str]]) -> list[Path]:
    paths = [
        folder / f"faq.{suffix}"
        for suffix in ("csv", "tsv", "xlsx", "jsonl", "yaml", "json", "md", "html", "qna", "ods", "db")
    ]
    for path in paths[:5]:
        export([Entry(answer, [question]) for question, answer in pairs], path, force=True)
    texts = (
        json.dumps([{"question": question, "answer": answer} for question, answer in pairs]),
        "".join(f"## {question}\n\n{answer}\n\n" for question, answer in pairs),
        "".join(f"<h2>{escape(question)}</h2><p>{escape(answer)}</p>\n" for question, answer in pairs),
        "".join(f"# ? {question}\n```\n{answer}\n```\n" for question, answer in pairs),
    )
    for path, text in zip(paths[5:], texts, strict=False):
        path.write_text(text, encoding="utf-8")
    rows = (
        "".join(f"<table:table-cell><text:p>{escape(cell)}</text:p></table:table-cell>" for cell in pair)
        for pair in pairs
    )
    with ZipFile(paths[-2], "w") as archive:
        archive.writestr(
            "content.xml",
            OPEN_DOCUMENT.format("".join(f"<table:table-row>{cells}</table:table-row>" for cells in rows)),
        )
    bare(paths[0], paths[-1])
    return paths


def best(job, path: Path, times: int) -> float:
    seconds = []
    for _ in range(times):
        with tempfile.TemporaryDirectory() as folder, Timer() as timer:
            job(path, Path(folder, "new"))
        seconds.append(timer.seconds)
    return 1000 * min(seconds)


if __name__ == "__main__":
    questions, times = (
        [title for title in titles(parser(__doc__).parse_args().data, 260_000) if title.endswith("?")],
        {},
    )
    for size in (100, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            files = write_files(
                Path(scratch),
                [
                    (q, f"Answer {at}: the team has looked into this, and here is what to do next.")
                    for at, q in enumerate(questions[:size])
                ],
            )
            times.setdefault("bare csv.reader into SQLite", []).append(best(bare, files[0], 5))
            for file in files:
                times.setdefault(file.suffix, []).append(best(ours, file, 5 if size < 1000 or file is files[0] else 1))
    header("", "100 rows, ms", "100,000 rows, ms")
    for title, values in times.items():
        row(title, *values)
