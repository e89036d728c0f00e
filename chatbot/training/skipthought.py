"""Skip-thought vectors (Kiros et al. 2015): encode a sentence so that two decoders can write its neighbours.

Departures from the paper: the sentence vector is a gated mean of states, not the last one; it conditions a decoder by
joining each step's input, which keeps cuDNN; and training samples the softmax. Held-out loss uses the full one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.encoders.folder import Arrays, Model
from chatbot.errors import ChatbotError
from chatbot.training.descent import NetworkTrainer
from chatbot.training.networks import GruNetwork, Padded, pad_spans
from chatbot.training.tokens import sentence_spans
from chatbot.training.trainer import Job

LONGEST = 40
SAMPLED = 512
TOKENS_PER_SHUFFLE = 1 << 19


class Triples(NamedTuple):
    """A neighbour that does not exist has the length 0."""

    previous: Padded
    sentence: Padded
    following: Padded
    seed: int


class SkipThoughtNetwork(nn.Module):
    shares: Tensor

    def __init__(self, encoder: GruNetwork, counts: np.ndarray, sampled: int | None) -> None:
        super().__init__()
        (size, dim), hidden = encoder.table.weight.shape, encoder.ahead.hidden_size
        self.encoder, self.sampled = encoder, sampled if sampled and size > 2 * sampled else None
        self.decoders = nn.ModuleList(nn.GRU(2 * dim, hidden) for _ in range(2))
        self.output = nn.Embedding(size, hidden, sparse=encoder.table.sparse)
        nn.init.normal_(self.output.weight, std=0.02)
        # Scores are offsets from each token's log frequency. Noise is drawn by frequency too, so the usual
        # correction for sampling cancels that term.
        self.register_buffer(
            "shares", torch.tensor((counts + 1) / (counts + 1).sum(), dtype=torch.float32), persistent=False
        )

    def forward(self, batch: Triples) -> Tensor:
        encoder = self.encoder
        thought = encoder(batch.sentence).float()
        thought = functional.normalize(thought) * thought.shape[1] ** 0.5 * 0.25
        states, targets = [], []
        for decoder, (ids, lengths) in zip(self.decoders, (batch.previous, batch.following), strict=True):
            before = functional.pad(encoder.table(encoder.place(ids[:-1])), (0, 0, 0, 0, 1, 0))
            inputs = encoder.narrowed(torch.cat([before, thought.expand(len(ids), -1, -1)], dim=2))
            real = np.flatnonzero(np.arange(len(ids))[:, None] < lengths)
            states.append(decoder(inputs)[0].flatten(0, 1).index_select(0, encoder.place(real)))
            targets.append(ids.ravel()[real])
        return self.softmax_loss(torch.cat(states), encoder.place(np.concatenate(targets)), batch.seed)

    def softmax_loss(self, states: Tensor, targets: Tensor, seed: int) -> Tensor:
        if not (self.training and self.sampled):
            every = self.output(torch.arange(len(self.shares), device=targets.device))
            return functional.cross_entropy(functional.linear(states, every, self.shares.log()), targets)
        # Evenly spaced draws have far less variance than independent ones.
        points = (torch.arange(self.sampled, device=targets.device) + seed % 1009 / 1009) / self.sampled
        noise = torch.searchsorted(self.shares.cumsum(0), points).clamp(max=len(self.shares) - 1)
        right = (states * self.output(targets)).sum(dim=1).float()
        wrong = (states @ self.output(noise).T).masked_fill_(noise == targets[:, None], -1e4)
        own_share = self.shares[targets].log()
        rest = wrong.float().logsumexp(dim=1) - np.log(self.sampled)
        return (torch.logaddexp(right + own_share, rest) - right - own_share).mean()


def _alike_groups(members: np.ndarray, lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """Halve by whichever of the three lengths varies most, until the groups are batches with little padding."""
    groups = round(len(members) / size)
    if groups <= 1:
        return [members]
    members = members[np.argsort(lengths[np.argmax(lengths[:, members].std(axis=1)), members], kind="stable")]
    cut = len(members) * (groups // 2) // groups
    return _alike_groups(members[:cut], lengths, size) + _alike_groups(members[cut:], lengths, size)


class SkipThought(NetworkTrainer):
    # The benchmark turns these off to get the plain version.
    sampled: int | None = SAMPLED
    mixed = grouped = True

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        corpus, dim = job.corpus, job.dim(128)
        if not any(
            self._neighbours(corpus.read(blocks))[1].size for blocks, _ in corpus.shuffled(job.random(), 1 << 16)
        ):
            raise ChatbotError(
                f"{job.files[0]}: no neighbouring sentences; skip-thought needs running text, a sentence a line with "
                "blank lines only between documents, or conversations"
            )
        self.epochs = job.epochs(1e6, 1, 6)
        self.batch_size = int(np.clip(corpus.total // 4000, 32, 128 if self.sparse else 1024))
        self.encoder = GruNetwork(len(corpus.tokenizer), dim, self.pairs(0), self.sparse, self.hidden(dim))
        self.inherit(self.encoder)
        network = SkipThoughtNetwork(self.encoder, corpus.counts, self.sampled)
        for name, value in network.state_dict().items():
            if (inherited := job.inherited(name)) is not None:
                value[: len(inherited)] = torch.from_numpy(inherited)
        lr = job.settings.lr or 2e-3
        self.begin(network, lr, 4 * lr, mixed=self.mixed)

    @staticmethod
    def _neighbours(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """starts[3, n] and lengths[3, n] of the previous, own and following sentence, for those with a neighbour."""
        starts, lengths, documents = sentence_spans(tokens)
        around = np.arange(len(starts)) + np.array([[-1], [0], [1]])
        inside = around.clip(0, max(len(starts) - 1, 0))
        lengths = np.minimum(lengths, LONGEST)[inside] * ((around == inside) & (documents[inside] == documents))
        usable = (lengths[0] > 0) | (lengths[2] > 0)
        return starts[inside][:, usable], lengths[:, usable]

    def _triples(self, tokens: np.ndarray, random: np.random.Generator) -> list[Triples]:
        starts, lengths = self._neighbours(tokens)
        if not (members := random.permutation(starts.shape[1])).size:
            return []
        groups = _alike_groups(members, lengths if self.grouped else 0 * lengths, self.batch_size)
        padded = [
            [pad_spans(tokens, starts[side, group], lengths[side, group]) for side in range(3)] for group in groups
        ]
        return [
            Triples._make([*padded[place], int(random.integers(1 << 30))]) for place in random.permutation(len(groups))
        ]

    def batches(self, epoch: int) -> Iterator[tuple[Triples, float]]:
        random = self.job.random(2, epoch)
        for blocks, share in self.job.corpus.shuffled(random, TOKENS_PER_SHUFFLE):
            triples = self._triples(self.job.corpus.read(blocks), random)
            yield from ((batch, share / len(triples)) for batch in triples)

    def held_out_loss(self) -> float | None:
        corpus = self.job.corpus
        batches = self._triples(
            corpus.read(corpus.held_out[: max(1, 16_384 // corpus.block_size)]), np.random.default_rng(0)
        )
        sizes = [batch.previous.lengths.sum() + batch.following.lengths.sum() for batch in batches]
        return float(np.average(self.losses(batches), weights=sizes)) if batches else None

    def export(self) -> Model:
        return self.centred("gru", self.encoder.arrays())

    def extras(self) -> Arrays:
        weights = self.network.state_dict().items()
        return {name: value.cpu().numpy() for name, value in weights if not name.startswith("encoder.")}
