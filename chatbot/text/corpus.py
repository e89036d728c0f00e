"""Stream training text: plain or `messages` JSONL, compressed or not."""

import bz2
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from chatbot.errors import ChatbotError

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)
PARAGRAPH = 400
LONGEST_LINE = 1 << 20
_SENTENCE_END = re.compile(r"(?<=[^\sA-Z.]{2}[.!?])(?<!Mrs\.)\s+(?=[^a-z\s])|(?<=[。！？])")


def inner_suffix(path: Path) -> str:
    """The extension under any compression: `.jsonl` for `log.jsonl.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def open_text(path: Path, errors: str = "strict") -> IO[str]:
    return OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig", errors=errors)


def message_text(content: Any) -> str:
    """A message's content is a string, nothing (a tool call) or a list of parts."""
    if isinstance(content, list):
        return "".join(part if isinstance(part, str) else str(part.get("text") or "") for part in content)
    return "" if content is None else str(content)


def _plain(file: IO[str], path: Path) -> Iterator[str]:
    # Some corpora are one endless line; reading it in parts keeps memory flat.
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
        if "\0" in line:
            raise ChatbotError(f"{path}: line {number}: binary data, not text")
        if len(line) > PARAGRAPH:
            yield from filter(None, _SENTENCE_END.split(line.strip()))
        else:
            yield line.strip()


def _conversations(file: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(file, 1):
        if line.isspace():
            continue
        try:
            turns = [message_text(m.get("content")) for m in json.loads(line)["messages"] if m.get("role") != "system"]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise ChatbotError(f'{path}: line {number}: expected {{"messages": [{{"content": ...}}]}}') from None
        yield from filter(None, (" ".join(turn.replace("\0", " ").split()) for turn in turns))
        yield ""


def corpus_files(paths: Iterable[Path]) -> list[Path]:
    """The named files, and the text files under named folders."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise ChatbotError(f"{path}: no such file")
        inside = (file for file in sorted(path.rglob("*")) if inner_suffix(file) in (".txt", ".md", ".jsonl"))
        found += inside if path.is_dir() else [path]
    return found


def sentences(paths: Iterable[Path]) -> Iterator[str]:
    """Yield each sentence or turn, and an empty string after each document."""
    for path in corpus_files(paths):
        try:
            with open_text(path) as file:
                yield from (_conversations if inner_suffix(path) == ".jsonl" else _plain)(file, path)
        except UnicodeDecodeError as error:
            raise ChatbotError(f"{path}: not UTF-8 text (byte {error.object[error.start]:#04x})") from None
        except READ_ERRORS as error:
            raise ChatbotError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from None
        yield ""
