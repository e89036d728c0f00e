"""The one training loop: progress, checkpoints, Ctrl-C and divergence."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from chatbot.errors import ChatbotError
from chatbot.training.progress import Bar
from chatbot.training.trainer import Trainer
from chatbot.training.workspace import Workspace

CHECKPOINT_SECONDS = 60.0
CURVE_POINTS = 200
DIVERGED = 1000  # Every model starts at a loss far below this.


@dataclass
class Position:
    """How far a run has come. The curves hold (epochs done, loss)."""

    epoch: int = 0
    step: int = 0
    seconds: float = 0
    losses: list[tuple[float, float]] = field(default_factory=list)
    held_out: list[tuple[float, float]] = field(default_factory=list)


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that the step in hand ends first."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _steps(trainer: Trainer, epoch: int) -> Iterator[tuple[Any, float, float]]:
    """This process's batches, each with the epochs done before and after it."""
    cluster, batches, done = trainer.job.cluster, trainer.batches(epoch), float(epoch)
    while group := list(islice(batches, cluster.size)):
        start, done = done, min(done + sum(share for _, share in group), epoch + 1)
        # Every process must take every step, so a short last group is shared.
        yield group[cluster.rank % len(group)][0], start, done


def _diverged(done: float) -> ChatbotError:
    return ChatbotError(f"training diverged in epoch {max(1, math.ceil(done))}; start over with a lower --lr")


def _checkpoint(trainer: Trainer, workspace: Workspace, position: Position) -> None:
    state = trainer.state()
    if not all(np.isfinite(array).all() for array in state.values()):
        raise _diverged(position.epoch + 1)
    if trainer.job.cluster.leads_node:
        workspace.save(state, asdict(position))


def fit(trainer: Trainer, workspace: Workspace) -> Position:
    """Train to the last epoch, from the checkpoint if there is one."""
    cluster, position = trainer.job.cluster, Position()
    if workspace.checkpoint.exists():
        state, saved = workspace.load()
        trainer.restore(state)
        position = Position(**saved)
    tokens, recent = trainer.job.corpus.total, []
    began, checkpoint_due = time.monotonic() - position.seconds, time.monotonic() + CHECKPOINT_SECONDS
    with _stop_requests() as stop, Bar("Training", trainer.epochs * tokens, "words", cluster.rank == 0) as bar:
        while position.epoch < trainer.epochs:
            for batch, start, end in islice(_steps(trainer, position.epoch), position.step, None):
                loss = trainer.step(batch, start / trainer.epochs, end / trainer.epochs)
                loss, stopping, due = cluster.add_up(
                    loss / cluster.size, stop.is_set(), time.monotonic() > checkpoint_due
                )
                if not loss < DIVERGED:
                    raise _diverged(end)
                recent.append(loss)
                if end >= len(position.losses) * trainer.epochs / CURVE_POINTS:
                    position.losses.append((end, sum(recent) / len(recent)))
                    recent.clear()
                position.step, position.seconds = position.step + 1, time.monotonic() - began
                bar.show(end * tokens, f"loss {position.losses[-1][1]:.3f}")
                if stopping or due:
                    saving = time.monotonic()
                    _checkpoint(trainer, workspace, position)
                    checkpoint_due = time.monotonic() + max(CHECKPOINT_SECONDS, 30 * (time.monotonic() - saving))
                if stopping:
                    raise KeyboardInterrupt("Stopped at a checkpoint. Run the same command with --resume to go on.")
            position.epoch, position.step = position.epoch + 1, 0
            is_tenth = (trainer.epochs - position.epoch) % max(1, trainer.epochs // 10) == 0
            if is_tenth and (held_out := trainer.held_out_loss()) is not None:
                position.held_out.append((position.epoch, held_out))
    if position.held_out and not position.held_out[-1][1] < DIVERGED:
        raise _diverged(trainer.epochs)
    return position
