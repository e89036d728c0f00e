"""A segment on disk: a folder with its arrays in one memory-mapped file."""

import json
import math
import mmap
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from chatbot.files import flush
from chatbot.retrieval.forest import Forest
from chatbot.retrieval.segment import Segment

FOREST, CHECKSUMS = "forest.ann", "checksums.json"


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            checksum = zlib.crc32(part, checksum)
    return checksum


def save_segment(segment: Segment, folder: Path) -> None:
    layout = {}
    with (folder / "arrays.bin").open("wb") as file:
        for name, array in segment.arrays.items():
            file.write(bytes(-file.tell() % 64))
            layout[name] = file.tell(), array.dtype.str, array.shape
            file.write(np.ascontiguousarray(array).reshape(-1).data)
    (folder / "layout.json").write_text(json.dumps(layout))
    record = {path.name: [_checksum(path), path.stat().st_mtime_ns, path.stat().st_size] for path in folder.iterdir()}
    (folder / CHECKSUMS).write_text(json.dumps(record))
    flush(folder)


def open_segment(folder: Path) -> Segment | None:
    """None if the files are lost or damaged. Only a file whose time or size has changed is read through."""
    try:
        record = json.loads((folder / CHECKSUMS).read_bytes())
        found = {
            name: [crc, (s := (folder / name).stat()).st_mtime_ns, s.st_size] for name, (crc, _, _) in record.items()
        }
        if found != record:
            if any(_checksum(folder / name) != crc for name, (crc, _, _) in record.items()):
                return None
            with suppress(OSError):
                (folder / CHECKSUMS).write_text(json.dumps(found))
        with (folder / "arrays.bin").open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        layout = json.loads((folder / "layout.json").read_bytes())
        segment = Segment(
            {
                name: np.frombuffer(mapped, kind, math.prod(shape), at).reshape(shape)
                for name, (at, kind, shape) in layout.items()
            }
        )
        if FOREST in record:
            segment.forest = Forest(segment.vectors, segment.arrays["components"])
            segment.forest.load(folder / FOREST)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return segment
