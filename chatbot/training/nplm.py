"""The neural probabilistic language model (Bengio et al. 2003): y = b + Wx + U·tanh(d + Hx), with weight decay.

x joins the vectors of the `window` words before. One more id stands for the edge of a sentence. As in the paper,
several processes all see every example, and each owns a slice of the output layer.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, distributed, nn

from chatbot.encoders.folder import Arrays, Model
from chatbot.training.descent import NetworkTrainer
from chatbot.training.trainer import Job

TOKENS_PER_SHUFFLE = 1 << 20


def examples(tokens: np.ndarray, edge: int, window: int) -> np.ndarray:
    """A row for each word and each sentence's end: the words before it, then itself."""
    ends = tokens < 0
    places = np.flatnonzero(~ends | ~np.concatenate([[True], ends[:-1]]))
    before, sentences = places[:, None] + np.arange(-window, 1), np.append(0, np.cumsum(ends[:-1]))
    inside = (before >= 0) & (sentences[before.clip(0)] == sentences[places, None])
    return np.where(inside, np.where(ends, edge, tokens)[before.clip(0)], edge)


class SlicedSoftmax(torch.autograd.Function):
    """The mean cross-entropy over scores whose other columns are in other processes. A target outside is -1."""

    @staticmethod
    def forward(context: torch.autograd.function.FunctionCtx, scores: Tensor, targets: Tensor, shared: bool) -> Tensor:
        rows, own, logs = torch.arange(len(scores), device=scores.device), targets >= 0, scores.log_softmax(dim=1)
        chosen = scores[rows, targets.clamp(min=0)].float()
        totals, chances = chosen - logs[rows, targets.clamp(min=0)].float(), logs.exp_()
        chosen *= own
        if shared:
            everyone = [torch.empty_like(totals) for _ in range(distributed.get_world_size())]
            distributed.all_gather(everyone, totals)
            distributed.all_reduce(chosen)
            chances *= (totals - (totals := torch.stack(everyone).logsumexp(dim=0))).exp()[:, None]
        chances[rows, targets] -= own.to(chances.dtype)
        context.save_for_backward(chances)
        return (totals - chosen).mean()

    @staticmethod
    def backward(context: torch.autograd.function.FunctionCtx, gradient: Tensor) -> tuple[Tensor, None, None]:
        (errors,) = context.saved_tensors  # type: ignore[attr-defined]
        return errors.mul_(gradient.item() / len(errors)), None, None


def _add_up(gradient: Tensor) -> Tensor:
    distributed.all_reduce(gradient := gradient.clone())
    return gradient


class LanguageModel(nn.Module):
    def __init__(
        self, counts: np.ndarray, dim: int, window: int, hidden: int, direct: bool, rank: int = 0, processes: int = 1
    ) -> None:
        """`counts` ends with the sentence edge's."""
        super().__init__()
        self.direct, self.shared, rows = direct, processes > 1, -(-len(counts) // processes)
        self.first, self.table = rank * rows, nn.Embedding(len(counts), dim)
        self.hidden, self.output = nn.Linear(window * dim, hidden), nn.Linear(hidden + direct * window * dim, rows)
        # It starts as the unigram model. The rows that even out the slices can never win.
        biases = np.pad(
            np.log((counts + 1) / (counts + 1).sum()), (0, rows * processes - len(counts)), constant_values=-1e4
        )
        self.output.bias.data[:] = torch.from_numpy(biases[self.first : self.first + rows])
        nn.init.zeros_(self.output.weight)
        self.table.weight.data *= 0.1

    def forward(self, batch: np.ndarray) -> Tensor:
        words = torch.from_numpy(batch).long().to(self.table.weight.device)
        joined = self.table(words[:, :-1]).flatten(1)
        features = torch.tanh(self.hidden(joined)).float()
        features = torch.cat([features, joined], dim=1) if self.direct else features
        if self.shared and features.requires_grad:
            features.register_hook(_add_up)
        targets = words[:, -1] - self.first
        return SlicedSoftmax.apply(
            self.output(features), targets.where((targets >= 0) & (targets < self.output.out_features), -1), self.shared
        )


class Nplm(NetworkTrainer):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        settings, corpus, cluster, dim = job.settings, job.corpus, job.cluster, job.dim(128)
        self.edge, self.epochs = len(corpus.tokenizer), job.epochs(3e6, 1, 5)
        self.batch_size = int(np.clip(corpus.total // 1000, 64, 512 if self.sparse else 4096))
        counts = np.append(corpus.counts, corpus.length - corpus.total)
        self.model = LanguageModel(
            counts, dim, settings.window, settings.hidden or dim, settings.direct, cluster.rank, cluster.size
        )
        self.model.table.sparse = self.sparse
        if (inherited := job.inherited("table")) is not None:
            self.model.table.weight.data[: len(inherited)] = torch.from_numpy(inherited * (0.1 / inherited.std()))
        lr = settings.lr or 3e-3
        # Clipping by each process's own norm would let their shared layers drift apart.
        self.begin(
            self.model,
            lr,
            2 * lr,
            replicated=False,
            decay=0.05 if settings.decay is None else settings.decay,
            clip=None,
        )

    def _batches(self, blocks: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        rows = random.permutation(examples(self.job.corpus.read(blocks), self.edge, self.job.settings.window))
        return np.array_split(rows, max(1, len(rows) // self.batch_size)) if len(rows) else []

    def batches(self, epoch: int) -> Iterator[tuple[np.ndarray, float]]:
        random, processes = self.job.random(2, epoch), self.job.cluster.size
        for blocks, share in self.job.corpus.shuffled(random, TOKENS_PER_SHUFFLE):
            for batch in (batches := self._batches(blocks, random)):
                yield from [(batch, share / len(batches) / processes)] * processes

    def held_out_loss(self) -> float | None:
        batches = self._batches(self.job.corpus.held_out, self.job.random())
        return float(np.mean(self.losses(batches))) if batches else None

    def _is_slice(self, array: np.ndarray, parts: int = 1) -> bool:
        rows, columns = self.model.output.weight.shape
        return self.job.cluster.size > 1 and array.shape in ((rows * parts, columns), (rows * parts,))

    def state(self) -> Arrays:
        return {
            name: np.concatenate(self.job.cluster.gather(a)) if self._is_slice(a) else a
            for name, a in super().state().items()
        }

    def restore(self, state: Arrays) -> None:
        size, rank = self.job.cluster.size, self.job.cluster.rank
        super().restore({name: np.split(a, size)[rank] if self._is_slice(a, size) else a for name, a in state.items()})

    def export(self) -> Model:
        state, hidden = self.state(), self.model.hidden.out_features
        table = state["network/table.weight"][: self.edge + 1]
        model = self.averaged(table[:-1])
        model.arrays["edge"] = table[-1]
        for name, rows in (("hidden", hidden), ("output", self.edge + 1)):
            model.arrays |= {f"{name}.{part}": state[f"network/{name}.{part}"][:rows] for part in ("weight", "bias")}
        return Model(model.kind, model.tokenizer, model.arrays, model.lexical_weight)
