"""Tables on a GPU, with the corpus beside them if it fits. The device may be "cpu", to test this with no GPU."""

import numpy as np
import torch

from chatbot.training.data.token_file import DOCUMENT_END, TOKEN_BYTES, TokenFile
from chatbot.training.kernels.tables.interface import Learn, TokenRun, WordTables

WIDTH_MULTIPLE = 64  # Triton's kernel walks a row in slices of a power of two.


class GpuTables(WordTables):
    tokens_per_step = 1 << 25

    def __init__(self, centres: np.ndarray, contexts: np.ndarray, keep: np.ndarray, device: str) -> None:
        self.device = device
        self.dim = centres.shape[1]
        self.keep = self.place(keep)
        self.resident: torch.Tensor | None = None
        width = self.dim + -self.dim % WIDTH_MULTIPLE
        self.centres = torch.zeros(len(centres), width, device=device)
        self.contexts = torch.zeros(len(contexts), width, device=device)
        self.assign(centres, contexts)

    def feed(
        self, corpus: TokenFile, blocks: np.ndarray, seed: int, lr_from: float, lr_to: float, learn: Learn
    ) -> None:
        tokens = self._read(corpus, blocks)
        random = torch.Generator(self.device).manual_seed(seed)
        chance = torch.rand(len(tokens), generator=random, device=self.device)
        kept = ((tokens >= 0) & (chance < self.keep[tokens])).nonzero().flatten()
        if len(kept):
            sentences = (tokens < 0).cumsum(0, dtype=torch.int32)[kept]
            learn(TokenRun(blocks, tokens[kept], sentences, seed), lr_from, lr_to)
        if self.device != "cpu":
            torch.cuda.synchronize(self.device)  # So that the reported speed is the real one.

    def _read(self, corpus: TokenFile, blocks: np.ndarray) -> torch.Tensor:
        """As `corpus.read`. Copying from the host is slower than the kernel, so a corpus that fits stays here."""
        if self.resident is None:
            if not self._has_room_for(corpus):
                return self.place(corpus.read(blocks))
            self.resident = self._load(corpus)
        starts = corpus.bounds[blocks]
        sizes = corpus.bounds[blocks + 1] - starts + 1  # With the mark that follows each block.
        ends = np.cumsum(sizes)
        total = int(sizes.sum())
        # How far each block lies in the corpus from where it goes in the result.
        shifts = torch.repeat_interleave(self.place(starts + sizes - ends), self.place(sizes), output_size=total)
        tokens = self.resident[(torch.arange(total, device=self.device) + shifts).clamp_(max=corpus.length - 1)]
        tokens[self.place(ends - 1)] = DOCUMENT_END
        return tokens

    def _has_room_for(self, corpus: TokenFile) -> bool:
        """Half of the free memory is left for the steps."""
        if self.device == "cpu":
            return True
        free, _ = torch.cuda.mem_get_info(self.device)
        return TOKEN_BYTES * corpus.length <= free // 2

    def _load(self, corpus: TokenFile) -> torch.Tensor:
        tokens = torch.empty(corpus.length, dtype=torch.int32, device=self.device)
        with corpus.path.open("rb") as file:
            for part in tokens.split(self.tokens_per_step):
                part.copy_(torch.from_numpy(np.fromfile(file, np.int32, len(part))))
        return tokens

    def place(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    def rows(self, ids: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        chosen = ids if isinstance(ids, slice) else self.place(ids)
        centres = self.centres[chosen, : self.dim]
        contexts = self.contexts[chosen, : self.dim]
        return centres.cpu().numpy(), contexts.cpu().numpy()
