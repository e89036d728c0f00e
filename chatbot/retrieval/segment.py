"""A fixed set of stored questions, ready to search. On disk it is a folder of memory-mapped arrays."""

import json
import math
import mmap
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import numpy as np

from chatbot.encoders import Encoder
from chatbot.files import flush
from chatbot.knowledge.entry import Answer
from chatbot.retrieval import language, lexical
from chatbot.retrieval.cleaning import Cleaner
from chatbot.retrieval.forest import Forest
from chatbot.text.markup import readable
from chatbot.text.normalize import exact_key, fold

# Below this many questions a scan is quicker than Annoy, and exact.
ANNOY_FROM = 20_000
LONGEST_QUESTION = 2000
PROSE_WORDS, ANSWER_CHARACTERS = 4, 300
ENCODE_BATCH = 4096
# The columns of `rows`. Answers with the same text share a group.
ANSWER, POSITION, GROUP, PHRASINGS, TOPIC, PROSE = range(6)
FOREST, CHECKSUMS = "forest.ann", "checksums.json"

Progress = Callable[[int, int], None]


def digests(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts]), np.int64)


def topic_digest(topic: str) -> int:
    return int(digests([fold(topic)])[0])


class Segment:
    """`vectors` has a row for each question, then one for each answer that is prose."""

    def __init__(self, arrays: dict[str, np.ndarray], forest: Forest | None = None) -> None:
        self.arrays, self.forest = arrays, forest
        self.rows, self.vectors = arrays["rows"], arrays["vectors"]
        self.question_vectors = self.vectors[: len(self.rows)]
        self._topics: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def exact(self, key: np.ndarray) -> np.ndarray:
        """The rows whose question has this digest of its `exact_key`."""
        keys = self.arrays["keys"]
        return self.arrays["key_rows"][keys.searchsorted(key) : keys.searchsorted(key, "right")]

    def nearest(self, queries: np.ndarray, count: int, topic: str | None) -> Sequence[np.ndarray]:
        """For each query, the rows of its closest questions, in no order."""
        if topic is None and self.forest:
            return [self.forest.nearest(query, count) for query in queries]
        rows = None if topic is None else self._in_topic(topic)
        vectors = self.question_vectors if rows is None else self.question_vectors[rows]
        if len(vectors) <= count:
            return [np.arange(len(self)) if rows is None else rows] * len(queries)
        best = (queries @ vectors.T).argpartition(-count, axis=1)[:, -count:]
        return list(best if rows is None else rows[best])

    def _in_topic(self, topic: str) -> np.ndarray:
        if topic not in self._topics:
            self._topics = {topic: np.flatnonzero(self.rows[:, TOPIC] == topic_digest(topic))}
        return self._topics[topic]


def _vectors(
    texts: list[str], marks: np.ndarray, encoder: Encoder, earlier: Sequence[Segment], progress: Progress
) -> np.ndarray:
    """Encode each distinct text once, and none that an earlier segment has."""
    vectors, missing = np.empty((len(texts), encoder.dim), np.float32), np.ones(len(texts), bool)
    for segment in earlier:
        if len(known := segment.arrays["marks"]):
            order = known.argsort()
            there = order[known.searchsorted(marks, sorter=order).clip(max=len(known) - 1)]
            for part in np.array_split(np.flatnonzero(known[there] == marks), 1 + len(texts) // ENCODE_BATCH):
                vectors[part], missing[part] = segment.vectors[there[part]], False
    wanted = np.flatnonzero(missing)
    _, first, same = np.unique(marks[wanted], return_index=True, return_inverse=True)
    distinct = sorted(wanted[first].tolist(), key=lambda row: len(texts[row]))
    for start in range(0, len(distinct), ENCODE_BATCH):
        progress(start, len(distinct))
        batch = distinct[start : start + ENCODE_BATCH]
        vectors[batch] = encoder.encode([texts[row] for row in batch])
        progress(start + len(batch), len(distinct))
    repeats = wanted != wanted[first[same]]
    vectors[wanted[repeats]] = vectors[wanted[first[same[repeats]]]]
    return vectors


def build_segment(
    answers: Iterable[Answer],
    encoder: Encoder,
    clean: Cleaner,
    earlier: Sequence[Segment],
    base: Segment | None,
    folder: Path | None,
    progress: Progress,
) -> Segment:
    """With a `base`, use its n-gram weights, so that the two can be searched together."""
    asked, texts, topics, prose, facts = (
        list[str](),
        list[str](),
        list[str](),
        list[str](),
        list[tuple[int, int, int]](),
    )
    for answer in answers:
        if not answer.details.context_only:
            asked += (phrasings := answer.phrasings)
            opening = readable(answer.text)[:ANSWER_CHARACTERS] if answer.text.count(" ") >= PROSE_WORDS - 1 else ""
            facts.append((answer.id, len(phrasings), len(prose) if opening else -1))
            prose += [opening] if opening else []
            texts.append(answer.text)
            topics.append(answer.details.topic)
    ids, sizes, slots = np.array(facts, np.int64).reshape(-1, 3).T
    groups, topic_digests = digests(texts), {topic: topic_digest(topic) for topic in set(topics)}
    distinct, members = np.unique(groups, return_inverse=True)
    columns = (
        ids,
        ids,
        groups,
        np.bincount(members, sizes)[members],
        [topic_digests[t] for t in topics],
        np.where(slots < 0, -1, slots + len(asked)),
    )
    rows = np.stack([np.asarray(column, np.int64) for column in columns], axis=1).repeat(sizes, axis=0)
    rows[:, POSITION] = np.arange(len(asked)) - (sizes.cumsum() - sizes).repeat(sizes)

    questions = [clean(question[:LONGEST_QUESTION]) for question in asked]
    encoded = questions + list(map(clean, prose))
    keys, marks = digests(map(exact_key, asked)), digests(encoded)
    weights = base.arrays["weights"] if base is not None else lexical.gram_weights(questions)
    arrays = {"rows": rows, "marks": marks, "weights": weights, "key_rows": keys.argsort(kind="stable")}
    arrays |= {"keys": keys[arrays["key_rows"]], "vectors": _vectors(encoded, marks, encoder, earlier, progress)}
    arrays["sketches"], arrays["scales"] = lexical.packed_sketches(questions, weights)
    arrays["shape"] = np.array([len(distinct), language.foreignness(encoder, questions[:: 1 + len(questions) // 300])])
    segment = Segment(arrays | lexical.postings(questions))
    if folder:
        folder.mkdir(parents=True)
    if len(segment) >= ANNOY_FROM:
        # Zero and duplicate vectors cannot be split, and spoil Annoy's trees.
        usable = np.sort(np.unique(marks[: len(segment)], return_index=True)[1])
        usable, forest = usable[np.asarray(segment.question_vectors.any(axis=1))[usable]], Forest(encoder.dim)
        if forest.build(segment.vectors, usable, folder and folder / FOREST):
            segment.forest = forest
        elif folder:
            (folder / FOREST).unlink()
    if folder:
        _save(segment, folder)
    return segment


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            checksum = zlib.crc32(part, checksum)
    return checksum


def _save(segment: Segment, folder: Path) -> None:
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
            segment.forest = Forest(segment.vectors.shape[1])
            segment.forest.load(folder / FOREST)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return segment
