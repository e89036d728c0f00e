"""Label sentences with a sentence-transformers teacher. Labels are cached, since they cost more than the training."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.files import replacing
from chatbot.training.loop.progress import Bar

CHUNK = 16384
CPU_TOKENS_PER_BATCH = 1536
GPU_TOKENS_PER_BATCH = 32 * CPU_TOKENS_PER_BATCH


@dataclass(frozen=True)
class Chunk:
    """Sentences and the teacher's unit vectors for them, both left on disk."""

    path: Path

    @property
    def vectors(self) -> np.ndarray:
        return np.load(self.path, mmap_mode="r")

    def sentences(self) -> list[str]:
        return self.path.with_suffix(".txt").read_bytes().decode().split("\n")


def _lengths(model: Any, sentences: Sequence[str]) -> np.ndarray:
    """In tokens. A static model's bare tokenizer cannot be called, so characters serve there."""
    if not callable(model.tokenizer):
        return np.array([len(sentence) for sentence in sentences])
    return np.array([len(ids) for ids in model.tokenizer(list(sentences), truncation=True)["input_ids"]])


def label_chunk(model: Any, sentences: Sequence[str], show: Callable[[int], None]) -> np.ndarray:
    """Encode in batches of one token count each, so that no time goes on padding."""
    lengths = _lengths(model, sentences)
    budget = CPU_TOKENS_PER_BATCH if model.device.type == "cpu" else GPU_TOKENS_PER_BATCH
    groups, vectors = [], []
    for length in np.unique(lengths).tolist():
        group = np.flatnonzero(lengths == length)
        texts = [sentences[at] for at in group.tolist()]
        size = max(1, budget // length)
        groups.append(group)
        vectors.append(model.encode(texts, batch_size=size, normalize_embeddings=True, show_progress_bar=False))
        show(sum(map(len, vectors)))
    original_order = np.argsort(np.concatenate(groups))
    return np.concatenate(vectors)[original_order].astype(np.float16)


def label(read: Callable[[], Iterator[str]], name: str, load: Callable[[], Any], cache: Path) -> list[Chunk]:
    """Label the sentences that `read` yields. `load` is called only if a chunk is not in the cache."""
    cache.mkdir(parents=True, exist_ok=True)
    total = sum(1 for _ in read())
    sentences = read()
    model = None
    chunks: list[Chunk] = []
    with Bar("Labelling", total, "sentences") as bar:
        while part := list(islice(sentences, CHUNK)):
            key = hashlib.sha256("\n".join([name, *part]).encode()).hexdigest()[:24]
            path = cache / f"{key}.npy"
            if not path.exists():
                if model is None:
                    model = load()
                bar.show(len(chunks) * CHUNK)
                vectors = label_chunk(model, part, lambda done: bar.show(len(chunks) * CHUNK + done))
                with replacing(path) as draft:
                    np.save(draft, vectors)
            if not path.with_suffix(".txt").exists():
                with replacing(path.with_suffix(".txt")) as draft:
                    draft.write_bytes("\n".join(part).encode())
            chunks.append(Chunk(path))
    return chunks
