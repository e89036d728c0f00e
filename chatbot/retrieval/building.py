"""Build a segment from stored answers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from chatbot.encoders import Encoder
from chatbot.knowledge.entry import Answer
from chatbot.retrieval import language, lexical
from chatbot.retrieval.cleaning import Cleaner
from chatbot.retrieval.forest import Forest, principal_components
from chatbot.retrieval.segment import LONGEST_QUESTION, POSITION, Progress, Segment, digests, topic_digest
from chatbot.retrieval.segment_files import FOREST, save_segment
from chatbot.text.markup import readable
from chatbot.text.normalize import exact_key

# Below this many questions a scan is quicker than Annoy, and exact.
ANNOY_FROM = 20_000
PROSE_WORDS, ANSWER_CHARACTERS = 4, 300
ENCODE_BATCH = 4096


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
        usable = usable[np.asarray(segment.question_vectors.any(axis=1))[usable]]
        segment.arrays["components"] = principal_components(segment.question_vectors)
        forest = Forest(segment.vectors, segment.arrays["components"])
        if forest.build(usable, folder and folder / FOREST):
            segment.forest = forest
        elif folder:
            (folder / FOREST).unlink()
    if folder:
        save_segment(segment, folder)
    return segment
