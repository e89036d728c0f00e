"""GloVe++ (Xiao Wenyi): rare words borrow co-occurrence counts from words that look alike.

The source leaves the details open; `docs/models.md` gives this reading of it.
"""

from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from chatbot.encoders.base import unit
from chatbot.training import cooccurrence
from chatbot.training.descent import Descent
from chatbot.training.glove import Glove
from chatbot.training.progress import Bar
from chatbot.training.trainer import Job

CHARACTER_SIZE, STATE_SIZE, LONGEST_WORD = 64, 128, 24  # Two directions give 256.
FIRST_EPOCHS, SPELLING_EPOCHS, BATCH = 5, 4, 128
TEACHING_WORDS, RARE_BELOW = 20_000, 100
NEIGHBOURS, CUT, FACTOR = 5, 0.7, 0.0354
SMALLEST_FILL = 0.05


class Speller(nn.Module):
    """A character BiLSTM that learns to give a word's vector."""

    def __init__(self, letters: int, dim: int) -> None:
        super().__init__()
        self.letters, self.output = nn.Embedding(letters, CHARACTER_SIZE), nn.Linear(2 * STATE_SIZE, dim)
        self.lstm = nn.LSTM(CHARACTER_SIZE, STATE_SIZE, batch_first=True, bidirectional=True)

    def spell(self, letters: Tensor) -> Tensor:
        return functional.normalize(self.output(torch.cat(tuple(self.lstm(self.letters(letters))[1][0]), dim=1)))

    def forward(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return 1 - (self.spell(batch[0]) * batch[1]).sum(dim=1).mean()


def _spelt_vectors(job: Job, vectors: np.ndarray) -> Tensor:
    """Train the speller on the commonest words, and return its vector for every word."""
    torch.manual_seed(job.settings.seed)
    torch.set_num_threads(job.cluster.threads)
    words, device, random = (
        [word[:LONGEST_WORD] for word in job.corpus.tokenizer.vocabulary],
        job.cluster.device,
        job.random(3),
    )
    numbers, lengths = (
        {letter: at for at, letter in enumerate(sorted(set("".join(words))))},
        np.array(list(map(len, words))),
    )
    speller, targets = (
        Speller(len(numbers), vectors.shape[1]).to(device),
        torch.tensor(unit(vectors - vectors.mean(axis=0)), device=device),
    )

    def batches(rows: np.ndarray) -> list[tuple[np.ndarray, Tensor]]:
        """Words of one length, so that nothing is padded."""
        groups = [rows[lengths[rows] == length] for length in np.unique(lengths[rows])]
        parts = [part for group in groups for part in np.array_split(group, -(-len(group) // BATCH))]
        return [
            (part, torch.tensor([[numbers[c] for c in words[row]] for row in part], device=device)) for part in parts
        ]

    lessons, descent = (
        batches(random.permutation(np.argsort(-job.corpus.counts)[:TEACHING_WORDS])),
        Descent(speller, 5e-3, 5e-3, mixed=False),
    )
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(SPELLING_EPOCHS)])
    with Bar("Learning spelling", len(order), "batches") as bar:
        for done, (rows, letters) in enumerate((lessons[at] for at in order), 1):
            bar.show(done, f"loss {descent.step(speller, (letters, targets[rows]), done / len(order)):.3f}")
    with torch.no_grad():
        for rows, letters in batches(np.arange(len(words))):
            targets[rows] = speller.spell(letters)
    return functional.normalize(targets - targets.mean(dim=0))


def structure_matrix(spelt: Tensor, rare: np.ndarray) -> sparse.csr_array:
    """For each rare word, its similarity to its nearest words by spelling, cut and scaled."""
    rows, columns, values = [np.zeros(0, int)], [np.zeros(0, int)], [np.zeros(0, np.float32)]
    for part in np.array_split(rare, 1 + len(rare) // 1024):
        similarity = spelt[part] @ spelt.T
        similarity[np.arange(len(part)), part] = 0
        nearest, places = (found.cpu().numpy() for found in similarity.topk(min(NEIGHBOURS, len(spelt)), dim=1))
        rows.append(part[np.nonzero(nearest >= CUT)[0]])
        columns.append(places[nearest >= CUT])
        values.append(FACTOR * nearest[nearest >= CUT])
    return sparse.csr_array(
        (np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), (len(spelt),) * 2
    )


def filled(counts: sparse.csr_array, structure: sparse.csr_array) -> sparse.csr_array:
    """Only empty cells are filled. A thousand rows at a time, since most of the product is too small to keep."""
    parts = []
    for start in range(0, counts.shape[0], 1000):
        borrowed, own = structure[start : start + 1000] @ counts, counts[start : start + 1000]
        borrowed = borrowed * (borrowed >= SMALLEST_FILL)
        parts.append(own + borrowed - borrowed * (own > 0))
    return sparse.vstack(parts, format="csr")


class GlovePlus(Glove):
    def __init__(self, job: Job) -> None:
        plain = Glove(job)

        def write(job: Job, folder: Path) -> None:
            for epoch in range(FIRST_EPOCHS):
                for (path, start), _ in plain.batches(epoch):
                    plain.learn_part(path, start)
            structure = structure_matrix(
                _spelt_vectors(job, plain.vectors()), np.flatnonzero(job.corpus.counts < RARE_BELOW)
            )
            for path in plain.shards:
                cooccurrence.write_shard(
                    folder / path.name, filled(cooccurrence.read_shard(path, plain.size), structure)
                )

        super().__init__(job, cooccurrence.prepared(job, "filled", write))
