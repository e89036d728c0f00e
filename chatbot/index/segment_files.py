"""A segment on disk: a folder with its arrays in one memory-mapped file, and Annoy's files beside it."""

import json
import math
import mmap
import zlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from chatbot.files import flush
from chatbot.index.forest import Forest
from chatbot.index.segment import Segment

ARRAYS, LAYOUT, CHECKSUMS = "arrays.bin", "layout.json", "checksums.json"
ALIGNMENT = 64


def _write(value: Any, file: IO[bytes]) -> Any:
    """Write the arrays within a value. Return the value as JSON, with each array's place in the file."""
    if is_dataclass(value):
        return {field.name: _write(getattr(value, field.name), file) for field in fields(value) if field.init}
    if not isinstance(value, np.ndarray):
        return value
    file.write(bytes(-file.tell() % ALIGNMENT))
    place = {"offset": file.tell(), "type": value.dtype.str, "shape": value.shape}
    file.write(np.ascontiguousarray(value).reshape(-1).data)
    return place


def _read(kind: Any, layout: Any, mapped: mmap.mmap) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(
            **{field.name: _read(field.type, layout[field.name], mapped) for field in fields(kind) if field.init}
        )
    if kind is not np.ndarray:
        return layout
    shape = layout["shape"]
    return np.frombuffer(mapped, layout["type"], math.prod(shape), layout["offset"]).reshape(shape)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            checksum = zlib.crc32(part, checksum)
    return checksum


def _time_and_size(path: Path) -> list[int]:
    found = path.stat()
    return [found.st_mtime_ns, found.st_size]


def save_segment(segment: Segment, folder: Path) -> None:
    folder.mkdir(parents=True)
    forests = {name: shelf.forest for name, shelf in segment.shelves.items() if shelf.forest}
    for name, forest in forests.items():
        forest.save(folder / f"{name}.ann")
    with (folder / ARRAYS).open("wb") as file:
        components = {name: _write(forest.components, file) for name, forest in forests.items()}
        layout = {"segment": _write(segment, file), "forests": components}
    (folder / LAYOUT).write_text(json.dumps(layout))
    record = {path.name: {"checksum": _checksum(path), "seen": _time_and_size(path)} for path in folder.iterdir()}
    (folder / CHECKSUMS).write_text(json.dumps(record))
    flush(folder)


def _is_whole(folder: Path) -> bool:
    """Only a file whose time or size has changed is read through."""
    record, touched = json.loads((folder / CHECKSUMS).read_bytes()), False
    for name, facts in record.items():
        if (seen := _time_and_size(folder / name)) != facts["seen"]:
            if _checksum(folder / name) != facts["checksum"]:
                return False
            facts["seen"], touched = seen, True
    if touched:
        with suppress(OSError):
            (folder / CHECKSUMS).write_text(json.dumps(record))
    return True


def open_segment(folder: Path) -> Segment | None:
    """None if the files are lost or damaged."""
    try:
        if not _is_whole(folder):
            return None
        with (folder / ARRAYS).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        layout = json.loads((folder / LAYOUT).read_bytes())
        segment = _read(Segment, layout["segment"], mapped)
        for name, components in layout["forests"].items():
            shelf = segment.shelves[name]
            shelf.forest = Forest(shelf.encoded.vectors, _read(np.ndarray, components, mapped))
            shelf.forest.load(folder / f"{name}.ann")
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return segment
