"""Distillation: teach either of our encoders to give the vectors of a sentence-transformers model."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.encoders import encoder_of
from chatbot.encoders.base import MAX_TOKENS, unit
from chatbot.encoders.folder import Model
from chatbot.encoders.pretrained import load_sentence_transformer
from chatbot.text.privacy.training_text import training_sentences
from chatbot.training import teacher
from chatbot.training.descent import NetworkTrainer
from chatbot.training.networks import AverageNetwork, GruNetwork, Padded, pad_lists
from chatbot.training.noise import spoil
from chatbot.training.trainer import Job

TEACHER = "sentence-transformers/all-mpnet-base-v2"
LEXICAL_WEIGHT = 0.3
SPOILT = 0.3
HELD_OUT = 2048
SIMILARITY_SCALE, SIMILARITY_WEIGHT = 20.0, 0.1
TABLE_WEIGHT = 0.2

Batch = tuple[Padded, np.ndarray]


class Imitation(nn.Module):
    """Point where the teacher points, and rank the batch as it does: cosine alone neglects the finer directions."""

    def __init__(self, student: AverageNetwork) -> None:
        super().__init__()
        self.student = student

    def forward(self, batch: Batch) -> Tensor:
        student, (rows, real), targets = self.student, self.student.embed(batch[0]), self.student.place(batch[1])
        vectors = functional.normalize(student.pool(batch[0], rows, real).float())
        with torch.autocast(vectors.device.type, enabled=False):
            wanted = (SIMILARITY_SCALE * targets @ targets.T).softmax(dim=1)
            ranking = functional.cross_entropy(SIMILARITY_SCALE * vectors @ targets.T, wanted)
            loss = 1 - (vectors * targets).sum(dim=1).mean() + SIMILARITY_WEIGHT * ranking
            if student.kind == "gru" and self.training:
                # The table must make sense by itself too: the ranking compares single words by it.
                loss = loss + TABLE_WEIGHT * (
                    1 - functional.cosine_similarity((rows * real).sum(dim=0), targets).mean()
                )
            return loss


class Distillation(NetworkTrainer):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        settings, size, dim = job.settings, len(job.corpus.tokenizer), job.dim(256)
        averaged = settings.student == "sgns" or (not settings.student and bool(job.start and job.start.kind != "gru"))
        self.chunks = self._labelled()
        self.count = sum(len(chunk.vectors) for chunk in self.chunks)
        self.held_out = min(HELD_OUT, self.count // 20)
        self.epochs = settings.epochs or int(np.clip(4e6 // self.count, 4, 12))
        self.batch_size = int(np.clip(self.count // 200, 32, 384 if self.sparse else 1024))
        pairs = self.pairs(min(32_768, self.count // 8) if averaged else 0)
        self.student = (
            AverageNetwork(size, dim, pairs, self.sparse)
            if averaged
            else GruNetwork(size, dim, pairs, self.sparse, self.hidden(dim))
        )
        self.inherit(self.student)
        self._fit_projection(dim)
        lr = settings.lr or 2e-3
        self.begin(Imitation(self.student), lr, 5 * lr, mixed=not averaged)

    def _labelled(self) -> list[teacher.Chunk]:
        cluster, name = self.job.cluster, self.job.settings.teacher or TEACHER

        load = partial(load_sentence_transformer, name, cluster.device)

        def label() -> list[teacher.Chunk]:
            read = partial(training_sentences, self.job.files, self.job.settings.public)
            return teacher.label(lambda: filter(None, read()), name, load, self.job.labels)

        chunks = label() if cluster.leads_node else None
        cluster.add_up(0)
        return chunks or label()

    def _fit_projection(self, dim: int) -> None:
        """The teacher's principal components, turned to lie as close as they can to the student's first vectors."""
        sample = self.chunks[:: -(-len(self.chunks) // 4)]
        labels = np.concatenate([chunk.vectors for chunk in sample]).astype(np.float32)
        self.mean = labels.mean(axis=0)
        labels -= self.mean
        components = np.linalg.eigh(labels.T @ labels)[1][:, ::-1][:, :dim]
        self.projection = np.pad(components, ((0, 0), (0, dim - components.shape[1])))
        if self.job.start:
            texts = sample[0].sentences()
            left, _, right = np.linalg.svd(
                (labels[: len(texts)] @ self.projection).T @ encoder_of(self.export()).encode(texts)
            )
            self.projection = self.projection @ left @ right

    def _batches(self, texts: list[str], labels: np.ndarray, random: np.random.Generator) -> list[Batch]:
        ids = [tokens[:MAX_TOKENS] for tokens in self.job.corpus.tokenizer.encode(texts)]
        targets = unit((labels.astype(np.float32) - self.mean) @ self.projection)
        by_length = np.argsort(np.array([len(tokens) for tokens in ids]) + random.random(len(ids)))
        groups = np.array_split(by_length, max(1, len(ids) // self.batch_size))
        return [(pad_lists([ids[i] for i in groups[g]]), targets[groups[g]]) for g in random.permutation(len(groups))]

    def batches(self, epoch: int) -> Iterator[tuple[Batch, float]]:
        random = self.job.random(2, epoch)
        dice = Random(int(random.integers(1 << 62)))
        for number in random.permutation(len(self.chunks)):
            chunk, skip = self.chunks[number], 0 if number else self.held_out
            texts = [spoil(text, dice) if dice.random() < SPOILT else text for text in chunk.sentences()[skip:]]
            for batch in self._batches(texts, chunk.vectors[skip:], random):
                yield batch, len(batch[1]) / (self.count - self.held_out)

    def held_out_loss(self) -> float | None:
        if not self.held_out:
            return None
        first = self.chunks[0]
        batches = self._batches(
            first.sentences()[: self.held_out], first.vectors[: self.held_out], np.random.default_rng(0)
        )
        return float(np.mean(self.losses(batches)))

    def export(self) -> Model:
        arrays = {**self.student.arrays(), "counts": self.job.corpus.counts}
        return Model(self.student.kind, self.job.corpus.tokenizer, arrays, LEXICAL_WEIGHT)
