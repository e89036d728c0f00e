"""Feeds a GPU kernel: Triton's where it is installed, else the plain torch one."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import torch

from chatbot.training.kernels import gpu_torch
from chatbot.training.kernels.backend import Backend, Learn, Sampling
from chatbot.training.kernels.reference import Tables, Text
from chatbot.training.tokenizing import DOCUMENT_END
from chatbot.training.tokens import TokenFile

PROGRAMS_PER_PROCESSOR = 4
# Fewer tiles in flight on a small corpus, so that an epoch still has this many steps one after another.
SERIAL_STEPS = 500


def pick_kernel(device: str) -> Any:
    if find_spec("triton") and (device == "cpu" or torch.cuda.get_device_capability(device) >= (8, 0)):
        from chatbot.training.kernels import gpu_triton

        return gpu_triton
    return gpu_torch


class GpuBackend(Backend):
    tokens_per_step = 1 << 25

    def __init__(
        self, centres: np.ndarray, contexts: np.ndarray, sampling: Sampling, device: str, kernel: Any = None
    ) -> None:
        self.kernel, self.sampling, self.device = kernel or pick_kernel(device), sampling, device
        self.dim, rows = centres.shape[1], self.kernel.ROWS
        processors = 1 if device == "cpu" else torch.cuda.get_device_properties(device).multi_processor_count
        self.at_once = max(1, min(PROGRAMS_PER_PROCESSOR * processors, sampling.total // (rows * SERIAL_STEPS)))
        band = rows + 2 * sampling.window
        self.shared = (1 << (band + sampling.shared(rows, 1) - 1).bit_length()) - band
        empty = (torch.zeros(len(table), self.dim + -self.dim % 64, device=device) for table in (centres, contexts))
        self.tables = Tables(*empty, *map(self.place, sampling.rates(self.at_once * rows)))
        self.keep, self.noise = self.place(sampling.keep), self.place(sampling.noise)
        self.resident: torch.Tensor | None = None
        self.assign(centres, contexts)

    def place(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    def _tokens(self, corpus: TokenFile, blocks: np.ndarray) -> torch.Tensor:
        """Copying from the host is slower than the kernel, so a corpus that fits stays on the device."""
        if self.resident is None:
            if self.device != "cpu" and 4 * corpus.length > torch.cuda.mem_get_info(self.device)[0] // 2:
                return self.place(corpus.read(blocks))
            self.resident = torch.empty(corpus.length, dtype=torch.int32, device=self.device)
            with corpus.path.open("rb") as file:
                for part in self.resident.split(self.tokens_per_step):
                    part.copy_(torch.from_numpy(np.fromfile(file, np.int32, len(part))))
        starts, sizes = corpus.bounds[blocks], corpus.bounds[blocks + 1] - corpus.bounds[blocks] + 1
        ends, total = np.cumsum(sizes), int(sizes.sum())
        shift = torch.repeat_interleave(self.place(starts + sizes - ends), self.place(sizes), output_size=total)
        tokens = self.resident[(torch.arange(total, device=self.device) + shift).clamp_(max=corpus.length - 1)]
        tokens[self.place(ends - 1)] = DOCUMENT_END
        return tokens

    def train(
        self, corpus: TokenFile, blocks: np.ndarray, seed: int, lr_from: float, lr_to: float, learn: Learn
    ) -> None:
        tokens, random = self._tokens(corpus, blocks), torch.Generator(self.device).manual_seed(seed)
        chance = torch.rand(len(tokens), generator=random, device=self.device)
        kept = ((tokens >= 0) & (chance < self.keep[tokens])).nonzero()[:, 0]
        if len(kept):
            learn(blocks, tokens[kept], (tokens < 0).cumsum(0, dtype=torch.int32)[kept], seed, lr_from, lr_to)
        if self.device != "cpu":
            torch.cuda.synchronize(self.device)  # So that the reported speed is the real one.

    def skip_gram(self, blocks: np.ndarray, ids: Any, sentences: Any, seed: int, lr_from: float, lr_to: float) -> None:
        shape, random = (
            (-(-len(ids) // self.kernel.ROWS), self.shared),
            torch.Generator(self.device).manual_seed(seed + 1),
        )
        text = Text(
            ids, sentences, self.noise[torch.randint(len(self.noise), shape, generator=random, device=self.device)]
        )
        self.kernel.train(
            self.tables, text, self.sampling.window, self.sampling.negatives, self.at_once, lr_from, lr_to
        )

    def rows(self, ids: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        chosen = ids if isinstance(ids, slice) else self.place(ids)
        return self.tables.centres[chosen, : self.dim].cpu().numpy(), self.tables.contexts[
            chosen, : self.dim
        ].cpu().numpy()

    def assign(self, centres: np.ndarray, contexts: np.ndarray) -> None:
        self.tables.centres[:, : self.dim], self.tables.contexts[:, : self.dim] = (
            self.place(centres),
            self.place(contexts),
        )
