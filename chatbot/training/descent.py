"""Gradient descent on a torch network, for every model that learns that way."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from chatbot.encoders.folder import Arrays
from chatbot.encoders.pretrained import has_fast_bfloat16
from chatbot.training.networks import AverageNetwork
from chatbot.training.trainer import Job, Trainer

WARM_UP = 0.02


class RowAdam(torch.optim.Optimizer):
    """Adam for sparse tables, with no momentum and one second moment a row; several times quicker than SparseAdam."""

    def __init__(self, tables: Iterable[Tensor], lr: float) -> None:
        super().__init__(tables, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for table in self.param_groups[0]["params"]:
            if table.grad is None:
                continue
            rows, places = table.grad._indices()[0].unique(return_inverse=True)
            gradient = table.new_zeros(len(rows), table.shape[1]).index_add_(0, places, table.grad._values())
            if not (state := self.state[table]):
                state["power"], state["seen"] = table.new_zeros(len(table)), table.new_zeros(len(table))
            power = state["power"][rows].lerp_(torch.linalg.vector_norm(gradient, dim=1) ** 2 / table.shape[1], 0.01)
            seen = state["seen"][rows] * 0.99 + 0.01
            state["power"][rows], state["seen"][rows] = power, seen
            table.index_add_(
                0, rows, gradient.mul_((-self.param_groups[0]["lr"] / (power / seen + 1e-20).sqrt())[:, None])
            )


class Descent:
    """Adam with a short warm-up and a linear decay. Tables learn faster than the layers above them."""

    def __init__(
        self,
        network: nn.Module,
        lr: float,
        table_lr: float,
        decay: float = 0.01,
        mixed: bool = True,
        clip: float | None = 5,
    ) -> None:
        tables = [module for module in network.modules() if isinstance(module, nn.Embedding)]
        layers = [p for p in network.parameters() if all(p is not table.weight for table in tables)]
        self.device = tables[0].weight.device.type
        self.mixed, self.layers = mixed and has_fast_bfloat16(self.device), layers
        self.clip = clip
        weights = [table.weight for table in tables]
        self.optimizers = [
            RowAdam(weights, table_lr) if tables[0].sparse else torch.optim.Adam(weights, table_lr, fused=True)
        ]
        if layers:
            self.optimizers.append(torch.optim.AdamW(layers, lr, betas=(0.9, 0.98), weight_decay=decay, fused=True))

    def step(self, network: nn.Module, batch: Any, done: float) -> float:
        """Lower `network(batch)`, at the rate for a run that is `done` (0 to 1) of the way through."""
        with torch.autocast(self.device, torch.bfloat16, enabled=self.mixed):
            loss = network(batch)
        loss.backward()
        if self.layers and self.clip:
            nn.utils.clip_grad_norm_(self.layers, self.clip)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * min(done / WARM_UP, max(1 - done, 0.01))
            optimizer.step()
            optimizer.zero_grad()
        return loss.item()


class NetworkTrainer(Trainer):
    """A trainer whose network returns the loss of a batch. Several processes share gradients through DDP."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        torch.manual_seed(job.settings.seed)
        torch.set_num_threads(job.cluster.threads)
        # A CPU saves most of a step by touching only the rows in use; NCCL cannot add sparse gradients.
        self.sparse = job.cluster.device == "cpu"

    def begin(self, network: nn.Module, lr: float, table_lr: float, replicated: bool = True, **options: Any) -> None:
        self.network = network.to(self.job.cluster.device)
        self.descent = Descent(network, lr, table_lr, **options)
        self.shared = (
            nn.parallel.DistributedDataParallel(network) if replicated and self.job.cluster.size > 1 else network
        )

    def inherit(self, encoder: AverageNetwork) -> None:
        """Copy in whatever the starting model has of the encoder."""
        start = self.job.start
        for name, array in encoder.arrays().items():
            inherited = self.job.inherited(name)
            if start is None or inherited is None:
                continue
            if name == "table" and "weight" in start.arrays:
                inherited *= start.arrays["weight"][:, None]
                inherited -= np.average(inherited, axis=0, weights=start.arrays["counts"])
                inherited *= 0.1 / inherited.std()
            if name == "table" or inherited.shape == array.shape:
                array[: len(inherited)] = inherited

    def hidden(self, default: int) -> int:
        inherited = self.job.inherited("ahead.weight_hh_l0")
        return inherited.shape[1] if inherited is not None else self.job.settings.hidden or default

    def pairs(self, default: int) -> int:
        start, chosen = self.job.start, self.job.settings.pairs
        return (
            len(start.arrays["pairs"]) if start and "pairs" in start.arrays else default if chosen is None else chosen
        )

    def step(self, batch: Any, start: float, end: float) -> float:
        return self.descent.step(self.shared, batch, (start + end) / 2)

    @torch.no_grad()
    def losses(self, batches: Iterable[Any]) -> list[float]:
        self.network.eval()
        losses = [self.network(batch).item() for batch in batches]
        self.network.train()
        return losses

    def state(self) -> Arrays:
        state = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for number, optimizer in enumerate(self.descent.optimizers):
            for parameter, moments in optimizer.state_dict()["state"].items():
                state |= {f"{number}/{parameter}/{name}": value for name, value in moments.items()}
        return {name: value.cpu().numpy() for name, value in state.items()}

    def restore(self, state: Arrays) -> None:
        parts = [(name.split("/"), torch.from_numpy(array)) for name, array in state.items()]
        self.network.load_state_dict({path[1]: value for path, value in parts if path[0] == "network"})
        for number, optimizer in enumerate(self.descent.optimizers):
            moments: dict[int, dict[str, Tensor]] = {}
            for path, value in parts:
                if path[0] == str(number):
                    moments.setdefault(int(path[1]), {})[path[2]] = value.reshape(()) if path[2] == "step" else value
            optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
