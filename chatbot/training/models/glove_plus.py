"""GloVe++ (Xiao Wenyi): rare words borrow co-occurrence counts from words that look alike.

The source leaves the details open; `docs/models.md` gives this reading of it.
"""

import math
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from chatbot.encoders.geometry import unit
from chatbot.training.data.cooccurrence import read_shard, write_shard
from chatbot.training.loop.descent import Descent, DescentPlan
from chatbot.training.loop.job import SPELLING_STREAM, Job
from chatbot.training.loop.network_trainer import set_up_torch
from chatbot.training.loop.progress import Bar
from chatbot.training.models.glove import Glove, glove
from chatbot.training.models.glove_plus_settings import GlovePlusSettings

FIRST_EPOCHS = 5  # Of plain GloVe, whose vectors teach the speller.

LETTER_SIZE = 64
STATE_SIZE = 128  # In each direction.
LONGEST_WORD = 24
TEACHING_WORDS = 20_000  # The commonest, whose vectors can be trusted.
SPELLING_EPOCHS = 4
SPELLING_BATCH = 128
SPELLING_PLAN = DescentPlan(layer_lr=5e-3, table_lr=5e-3, mixed=False)

RARE_BELOW = 100  # Occurrences.
LENDERS = 5  # For each rare word.
LEAST_COSINE = 0.7
LENT_SHARE = 0.0354  # Of a lender's counts, times its cosine.
SMALLEST_FILL = 0.05
WORDS_PER_SEARCH = 1024
ROWS_PER_FILL = 1000


def glove_plus(settings: GlovePlusSettings, job: Job) -> Glove:
    plain = glove(settings, job)
    return Glove(settings, job, plain.corpus, job.prepared("filled", partial(_write_filled_counts, plain, job)))


def _write_filled_counts(plain: Glove, job: Job, folder: Path) -> None:
    for epoch in range(FIRST_EPOCHS):
        for batch, _ in plain.batches(epoch):
            plain.learn_alone(batch)
    structure = structure_matrix(_spelt_vectors(plain, job), np.flatnonzero(plain.corpus.counts < RARE_BELOW))
    for path in plain.shards:
        write_shard(folder / path.name, filled(read_shard(path, plain.words), structure))


class Speller(nn.Module):
    """A character BiLSTM that learns to give a word's vector."""

    def __init__(self, letters: int, dim: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters, LETTER_SIZE)
        self.output = nn.Linear(2 * STATE_SIZE, dim)
        self.lstm = nn.LSTM(LETTER_SIZE, STATE_SIZE, batch_first=True, bidirectional=True)

    def spell(self, letters: Tensor) -> Tensor:
        _, (last_states, _) = self.lstm(self.letters(letters))
        ahead, back = last_states
        return functional.normalize(self.output(torch.cat([ahead, back], dim=1)))

    def forward(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        letters, wanted = batch
        return 1 - (self.spell(letters) * wanted).sum(dim=1).mean()


class Spelt(NamedTuple):
    """Words of one length, so that nothing is padded: their ids, and letters[word, place]."""

    ids: np.ndarray
    letters: Tensor


class Spellings:
    def __init__(self, vocabulary: list[str], device: str) -> None:
        self.device = device
        self.words = [word[:LONGEST_WORD] for word in vocabulary]
        self.lengths = np.array([len(word) for word in self.words])
        self.alphabet = {letter: number for number, letter in enumerate(sorted(set("".join(self.words))))}

    def batches(self, ids: np.ndarray) -> list[Spelt]:
        batches = []
        for length in np.unique(self.lengths[ids]):
            alike = ids[self.lengths[ids] == length]
            for part in np.array_split(alike, math.ceil(len(alike) / SPELLING_BATCH)):
                letters = [[self.alphabet[letter] for letter in self.words[word]] for word in part]
                batches.append(Spelt(part, torch.tensor(letters, device=self.device)))
        return batches


def _spelt_vectors(plain: Glove, job: Job) -> Tensor:
    """Train the speller on the commonest words, and return its vector for every word."""
    set_up_torch(job.cluster, job.seed)
    device = job.cluster.device
    random = job.random(SPELLING_STREAM)
    spellings = Spellings(plain.corpus.tokenizer.vocabulary, device)
    vectors = plain.vectors()
    wanted = torch.tensor(unit(vectors - vectors.mean(axis=0)), device=device)
    speller = Speller(len(spellings.alphabet), vectors.shape[1]).to(device)
    descent = Descent(speller, SPELLING_PLAN)

    commonest = np.argsort(-plain.corpus.counts)[:TEACHING_WORDS]
    lessons = spellings.batches(random.permutation(commonest))
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(SPELLING_EPOCHS)])
    with Bar("Learning spelling", len(order), "batches") as bar:
        for done, at in enumerate(order, 1):
            lesson = lessons[at]
            loss = descent.step(speller, (lesson.letters, wanted[lesson.ids]), done / len(order))
            bar.show(done, f"loss {loss:.3f}")

    spelt = torch.empty_like(wanted)
    with torch.no_grad():
        for batch in spellings.batches(np.arange(plain.words)):
            spelt[batch.ids] = speller.spell(batch.letters)
    return functional.normalize(spelt - spelt.mean(dim=0))


def structure_matrix(spelt: Tensor, rare: np.ndarray) -> sparse.csr_array:
    """For each rare word, its similarity to its nearest words by spelling, cut and scaled."""
    size = len(spelt)
    rows, columns, values = [], [], []
    for part in np.array_split(rare, 1 + len(rare) // WORDS_PER_SEARCH):
        similarity = spelt[part] @ spelt.T
        similarity[np.arange(len(part)), part] = 0  # No word lends to itself.
        nearest = similarity.topk(min(LENDERS, size), dim=1)
        cosines = nearest.values.cpu().numpy()
        is_close = cosines >= LEAST_COSINE
        borrowers, _ = np.nonzero(is_close)
        rows.append(part[borrowers])
        columns.append(nearest.indices.cpu().numpy()[is_close])
        values.append(LENT_SHARE * cosines[is_close])
    return sparse.csr_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), (size, size))


def filled(counts: sparse.csr_array, structure: sparse.csr_array) -> sparse.csr_array:
    """Only empty cells are filled. Some rows at a time, since most of the product is too small to keep."""
    parts = []
    for start in range(0, counts.shape[0], ROWS_PER_FILL):
        rows = slice(start, start + ROWS_PER_FILL)
        own = counts[rows]
        borrowed = structure[rows] @ counts
        borrowed.data[borrowed.data < SMALLEST_FILL] = 0
        borrowed.eliminate_zeros()
        already_counted = borrowed.multiply(own.sign())  # No count is negative, so the signs mark the cells in use.
        parts.append(own + borrowed - already_counted)
    return sparse.vstack(parts, format="csr")
