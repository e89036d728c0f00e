"""Gather pairs of questions and label them: edits, near neighbours, and the paraphrases of public sets."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np

from chatbot.text import english
from chatbot.text.corpus import open_text
from chatbot.text.normalize import words
from chatbot.training.data.entailment_labels import judge
from chatbot.training.data.labelled_pairs import LabelledPair
from chatbot.training.data.teacher_labels import Chunk
from chatbot.training.recipe.verifier.edits import Editor

FEWEST_WORDS, MOST_EDITED_WORDS, MOST_WORDS = 3, 10, 16
NEIGHBOURS = 3
LEAST_COSINE = 0.55
SEARCHED_CHUNKS, SEARCH_BATCH = 16, 1024
PUBLIC_LABELS = {"same": 1.0, "intent": 0.8}  # How surely each entails the other.


def _usable(text: str, most_words: int = MOST_WORDS) -> bool:
    found = words(text)
    return FEWEST_WORDS <= len(found) <= most_words and text.isascii() and not english.FUNCTION_WORDS.issuperset(found)


def _as_typed(found: Sequence[str], like: str) -> str:
    """The teacher has only seen sentences with their capitals and closing marks."""
    text = " ".join("I" + word[1:] if word.partition("'")[0] == "i" else word for word in found)
    return text[0].upper() + text[1:] + ("?" if like.endswith("?") else ".")


def edited_pairs(questions: Sequence[str], editor: Editor, count: int, random: Random) -> list[tuple[str, str]]:
    short = [question for question in questions if _usable(question, MOST_EDITED_WORDS)]
    pairs: dict[tuple[str, str], None] = {}
    for question in random.choices(short, k=4 * count):
        if (edited := editor.edit(original := words(question))) and edited != original:
            pairs[_as_typed(edited, question), _as_typed(original, question)] = None
        if len(pairs) == count:
            break
    return list(pairs)


def near_pairs(chunks: Sequence[Chunk], count: int, random: Random) -> list[LabelledPair]:
    """Sentences that the teacher of the encoders puts close together, with its cosine."""
    sentences = [sentence for chunk in chunks[:SEARCHED_CHUNKS] for sentence in chunk.sentences()]
    usable = [at for at, sentence in enumerate(sentences) if _usable(sentence)]
    vectors = np.concatenate([chunk.vectors for chunk in chunks[:SEARCHED_CHUNKS]])[usable].astype(np.float32)
    _, components = np.linalg.eigh(vectors[:50_000].T @ vectors[:50_000])
    coarse, pairs = vectors @ components[:, -128:], list[LabelledPair]()
    coarse /= np.linalg.norm(coarse, axis=1, keepdims=True)
    for start in range(0, len(usable), SEARCH_BATCH):
        likeness = coarse[start : start + SEARCH_BATCH] @ coarse.T
        asked = np.arange(len(likeness))
        likeness[asked, start + asked] = -1
        for _ in range(NEIGHBOURS):
            nearest = likeness.argmax(axis=1)
            likeness[asked, nearest] = -1
            for one, other in zip((start + asked).tolist(), nearest.tolist(), strict=True):
                if (cosine := float(vectors[one] @ vectors[other])) >= LEAST_COSINE:
                    pairs.append(LabelledPair(sentences[usable[one]], sentences[usable[other]], cosine=cosine))
        if len(pairs) >= count:
            break
    random.shuffle(pairs)
    return pairs[:count]


def public_pairs(files: Sequence[Path]) -> Iterator[LabelledPair]:
    """From lines of two texts and their relation, with tabs between."""
    for file in files:
        with open_text(file) as lines:
            for one, other, relation in (line.rstrip("\n").split("\t") for line in lines):
                if relation in PUBLIC_LABELS and _usable(one) and _usable(other):
                    yield LabelledPair(one, other, PUBLIC_LABELS[relation], PUBLIC_LABELS[relation], 0.0)


def judged(
    edits: Sequence[tuple[str, str]],
    near: Sequence[LabelledPair],
    near_judged: int,
    teacher: str,
    cache: Path,
    device: str,
) -> list[LabelledPair]:
    """The edits and the closest of the near pairs get the entailment teacher's word; the rest have only a cosine."""
    # Most neighbours plainly differ, so the teacher's time goes to the close ones, and to a sample of the others.
    by_closeness = sorted(near[: 3 * near_judged], key=lambda pair: -pair.cosine)
    chosen = [*by_closeness[: near_judged // 2], *by_closeness[near_judged // 2 :: 5]]
    pairs = [*chosen, *(LabelledPair(*pair) for pair in edits)]
    Random(0).shuffle(pairs)
    return list(chain(judge(pairs, teacher, cache, device), near[3 * near_judged :]))
