"""Label sentences with a sentence-transformers teacher. Labels are cached, since they cost more than the training."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.files import replacing
from chatbot.training.progress import Bar

CHUNK = 16384
TOKENS_PER_BATCH = 1536


@dataclass(frozen=True)
class Chunk:
    """Sentences and the teacher's unit vectors for them, both left on disk."""

    path: Path

    @property
    def vectors(self) -> np.ndarray:
        return np.load(self.path, mmap_mode="r")

    def sentences(self) -> list[str]:
        return self.path.with_suffix(".txt").read_bytes().decode().split("\n")


def label_chunk(model: Any, sentences: Sequence[str], show: Callable[[int], None]) -> np.ndarray:
    """Encode in batches of one token count each, so that no time goes on padding."""
    tokens = model.tokenizer(list(sentences), truncation=True)["input_ids"] if callable(model.tokenizer) else sentences
    lengths = np.array([len(ids) for ids in tokens])
    budget = TOKENS_PER_BATCH * (1 if model.device.type == "cpu" else 32)
    groups, vectors = [np.flatnonzero(lengths == length) for length in np.unique(lengths)], []
    for group in groups:
        size = max(1, budget // int(lengths[group[0]]))
        texts = [sentences[i] for i in group.tolist()]
        vectors.append(model.encode(texts, batch_size=size, normalize_embeddings=True, show_progress_bar=False))
        show(sum(map(len, vectors)))
    return np.concatenate(vectors)[np.argsort(np.concatenate(groups))].astype(np.float16)


def label(read: Callable[[], Iterator[str]], name: str, load: Callable[[], Any], cache: Path) -> list[Chunk]:
    """Label the sentences that `read` yields. `load` is called only if a chunk is not in the cache."""
    cache.mkdir(parents=True, exist_ok=True)
    total, sentences, model, chunks = sum(1 for _ in read()), read(), None, list[Chunk]()
    with Bar("Labelling", total, "sentences") as bar:
        while part := list(islice(sentences, CHUNK)):
            path = cache / (hashlib.sha256("\n".join([name, *part]).encode()).hexdigest()[:24] + ".npy")
            if not path.exists():
                model = load() if model is None else model
                bar.show(len(chunks) * CHUNK)
                vectors = label_chunk(model, part, lambda done: bar.show(len(chunks) * CHUNK + done))
                with replacing(path) as draft:
                    np.save(draft, vectors)
            if not path.with_suffix(".txt").exists():
                with replacing(path.with_suffix(".txt")) as draft:
                    draft.write_bytes("\n".join(part).encode())
            chunks.append(Chunk(path))
    return chunks
