"""Launches a GPU kernel: Triton's where it is installed, else the plain torch one."""

import math
from importlib.util import find_spec
from types import ModuleType

import torch

from chatbot.training.data.sampling import Sampling
from chatbot.training.kernels.sgns import gpu_torch
from chatbot.training.kernels.sgns.reference import Tables, Text
from chatbot.training.kernels.sgns.tile_plan import noise_per_tile, row_rates
from chatbot.training.kernels.tables.interface import TokenRun, WordTables

AMPERE = (8, 0)  # The first compute capability that Triton supports.
PROGRAMS_PER_PROCESSOR = 4
# Fewer tiles in flight on a small corpus, so that an epoch still has this many steps one after another.
SERIAL_STEPS = 500


def pick_kernel(device: str) -> ModuleType:
    if find_spec("triton") and (device == "cpu" or torch.cuda.get_device_capability(device) >= AMPERE):
        from chatbot.training.kernels.sgns import gpu_triton

        return gpu_triton
    return gpu_torch


class GpuTiles:
    def __init__(self, tables: WordTables, sampling: Sampling, window: int, negatives: int, device: str) -> None:
        self.window = window
        self.negatives = negatives
        self.device = device
        self.kernel = pick_kernel(device)
        rows = self.kernel.ROWS
        processors = 1 if device == "cpu" else torch.cuda.get_device_properties(device).multi_processor_count
        self.at_once = max(1, min(PROGRAMS_PER_PROCESSOR * processors, sampling.total // (rows * SERIAL_STEPS)))
        # A tile's targets must number a power of two.
        band = rows + 2 * window
        self.shared = 2 ** math.ceil(math.log2(band + noise_per_tile(window, negatives))) - band
        rates = map(tables.place, row_rates(sampling, self.at_once * rows))
        self.tables = Tables(tables.centres, tables.contexts, *rates)
        self.noise = tables.place(sampling.noise)

    def learn(self, run: TokenRun, lr_from: float, lr_to: float) -> None:
        tiles = math.ceil(len(run.ids) / self.kernel.ROWS)
        random = torch.Generator(self.device).manual_seed(run.seed + 1)  # The seed itself chose the words.
        places = torch.randint(len(self.noise), (tiles, self.shared), generator=random, device=self.device)
        text = Text(run.ids, run.sentences, self.noise[places])
        self.kernel.train(self.tables, text, self.window, self.negatives, self.at_once, lr_from, lr_to)
