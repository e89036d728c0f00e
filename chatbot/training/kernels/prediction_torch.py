"""`prediction`'s update in torch, for a GPU: many examples at a time."""

import torch
from torch import Tensor
from torch.nn import functional

from chatbot.training.kernels.prediction import Examples, Paths

UPDATES_AT_ONCE = 8


def _add(table: Tensor, rows: Tensor, used: Tensor, steps: Tensor) -> None:
    """A row that many examples update from one stale copy would overshoot, so its steps are scaled down."""
    rows, steps = rows[used].long(), steps[used]
    table.index_add_(0, rows, steps * (UPDATES_AT_ONCE / torch.bincount(rows)[rows]).clamp(max=1)[:, None])


def train(
    inputs: Tensor,
    outputs: Tensor,
    examples: Examples,
    paths: Paths,
    separately: bool,
    lr_from: float,
    lr_to: float,
    at_once: int,
) -> float:
    """As `prediction_cpu.train`, which it equals when `at_once` is 1 and an example's targets differ."""
    words, device, window = len(examples.ids), inputs.device, int(examples.reach.max())
    offsets, turns = torch.arange(-window, window + 1, device=device), -(-words // at_once)
    loss = measured = torch.zeros((), device=device)
    for turn in range(turns):
        at, lr = torch.arange(turn, words, turns, device=device), lr_from + (lr_to - lr_from) * turn / turns
        near, ids = (at[:, None] + offsets).clamp(0, words - 1), examples.ids[at]
        used = (near == at[:, None] + offsets) & (offsets != 0) & (offsets.abs() <= examples.reach[at, None])
        used &= examples.sentences[near] == examples.sentences[at, None]
        rows = torch.cat([examples.ids[near], examples.paragraphs[at, None].clamp(min=0)], dim=1)
        used = torch.cat([used, examples.paragraphs[at, None] >= 0], dim=1)
        targets = torch.cat([paths.targets[ids], examples.noise[at]], dim=1)
        labels = functional.pad(paths.labels[ids], (0, examples.noise.shape[1]))
        on_path = torch.arange(paths.targets.shape[1], device=device) < paths.lengths[ids, None]
        on_path = functional.pad(on_path, (0, examples.noise.shape[1]), value=True)
        for part in range(rows.shape[1]) if separately else [None]:
            own_rows, own = (rows, used) if part is None else (rows[:, part, None], used[:, part, None])
            live, vectors = on_path & own.any(dim=1, keepdim=True), outputs[targets]
            hidden = (inputs[own_rows] * own[..., None]).sum(dim=1) / own.sum(dim=1, keepdim=True).clamp(min=1)
            scores = (vectors @ hidden[..., None])[..., 0]
            if not lr:
                loss, measured = (
                    loss + functional.softplus(scores * (1 - 2 * labels))[live].sum(),
                    measured + own.any(dim=1).sum(),
                )
                continue
            steps = lr * (labels - scores.sigmoid()) * live
            _add(outputs, targets, live, steps[..., None] * hidden[:, None])
            _add(inputs, own_rows, own, (steps[:, None] @ vectors).expand(-1, own.shape[1], -1))
    return float(loss / measured.clamp(min=1))
