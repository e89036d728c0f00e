"""Gather pairs of questions and label them: edits, near neighbours, and the paraphrases of public sets."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from chatbot.encoders.vocabulary import Vocabulary
from chatbot.text import english
from chatbot.text.corpus import open_text
from chatbot.text.normalize import words
from chatbot.training.data.entailment_labels import judge
from chatbot.training.data.labelled_pairs import LabelledPair
from chatbot.training.data.request_frames import action_of
from chatbot.training.data.teacher_labels import Chunk
from chatbot.training.recipe import selection
from chatbot.training.recipe.sources import Sources
from chatbot.training.recipe.verifier.edits import Editor, VerbEditor
from chatbot.training.recipe.verifier.wordnet import WordNet

FEWEST_WORDS, MOST_EDITED_WORDS, MOST_WORDS = 3, 10, 16
NEIGHBOURS = 3
LEAST_COSINE = 0.55
TRIES_AN_EDIT = 4
SEARCHED_CHUNKS, SEARCH_BATCH = 16, 1024
SEARCH_COMPONENTS, COMPONENT_SAMPLE = 128, 50_000
PUBLIC_LABELS = {"same": 1.0, "intent": 0.8}  # How surely each entails the other.


class Counts(NamedTuple):
    edits: int
    verb_edits: int
    near: int
    near_judged: int  # Of the near ones, about this many get the entailment teacher's word.


def _usable(text: str, most_words: int = MOST_WORDS) -> bool:
    found = words(text)
    return FEWEST_WORDS <= len(found) <= most_words and text.isascii() and not english.FUNCTION_WORDS.issuperset(found)


def _as_typed(found: Sequence[str], like: str) -> str:
    """The teacher has only seen sentences with their capitals and closing marks."""
    text = " ".join("I" + word[1:] if word.partition("'")[0] == "i" else word for word in found)
    return text[0].upper() + text[1:] + ("?" if like.endswith("?") else ".")


def _edited(questions: Sequence[str], editor: Editor, count: int, random: Random) -> list[tuple[str, str]]:
    short = [question for question in questions if _usable(question, MOST_EDITED_WORDS)]
    pairs: dict[tuple[str, str], None] = {}
    for question in random.choices(short, k=TRIES_AN_EDIT * count) if short else ():
        if (edited := editor.edit(original := words(question))) and edited != original:
            pairs[_as_typed(edited, question), _as_typed(original, question)] = None
        if len(pairs) == count:
            break
    return list(pairs)


def edited_pairs(
    sources: Sources, wordnet: WordNet, vocabulary: Vocabulary, counts: Counts, random: Random
) -> list[tuple[str, str]]:
    personal = [title for title in sources.lines("titles") if selection.PERSONAL.search(title.lower())]
    questions = list(filter(sources.may_teach, selection.plain([*sources.lines("asked"), *personal])))
    requests = [question for question in questions if action_of(" ".join(words(question)))]
    pairs = []
    for kind, text, count in ((Editor, questions, counts.edits), (VerbEditor, requests, counts.verb_edits)):
        pairs += _edited(text, kind(list(map(words, text)), wordnet, vocabulary, random), count, random)
    return [(edited, original) for edited, original in pairs if sources.may_teach(edited)]


def near_pairs(chunks: Sequence[Chunk], count: int, random: Random) -> list[LabelledPair]:
    """Sentences that the teacher of the encoders puts close together, with its cosine."""
    sentences = [sentence for chunk in chunks[:SEARCHED_CHUNKS] for sentence in chunk.sentences()]
    usable = [at for at, sentence in enumerate(sentences) if _usable(sentence)]
    vectors = np.concatenate([chunk.vectors for chunk in chunks[:SEARCHED_CHUNKS]])[usable].astype(np.float32)
    _, components = np.linalg.eigh(vectors[:COMPONENT_SAMPLE].T @ vectors[:COMPONENT_SAMPLE])
    coarse, pairs = vectors @ components[:, -SEARCH_COMPONENTS:], list[LabelledPair]()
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


def public_pairs(sources: Sources) -> Iterator[LabelledPair]:
    """From lines of two texts and their relation, with tabs between."""
    for file in sources.files["pairs"]:
        with open_text(file) as lines:
            for one, other, relation in (line.rstrip("\n").split("\t") for line in lines):
                if relation in PUBLIC_LABELS and all(
                    _usable(text) and sources.may_teach(text) for text in (one, other)
                ):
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
    # Most neighbours plainly differ. Of a pool three times the number, take the closest sixth and a fifth of the rest.
    pool, closest = 3 * near_judged, near_judged // 2
    by_closeness = sorted(near[:pool], key=lambda pair: -pair.cosine)
    chosen = [*by_closeness[:closest], *by_closeness[closest::5]]
    pairs = [*chosen, *(LabelledPair(*pair) for pair in edits)]
    Random(0).shuffle(pairs)
    return list(chain(judge(pairs, teacher, cache, device), near[pool:]))


def senses_of(pairs: Sequence[LabelledPair], wordnet: WordNet) -> dict[str, list[list[str]]]:
    """Each known word's senses, and the senses opposite to them."""
    used = {word for pair in pairs for text in (pair.one, pair.other) for word in words(text)}
    known = sorted(used.union(map(str.lower, english.ranks())) - english.FUNCTION_WORDS)
    return {word: [senses, wordnet.opposite_senses(word)] for word in known if (senses := wordnet.senses(word))}
