"""Any sentence-transformers model as an encoder."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from chatbot.encoders.base import Encoder
from chatbot.encoders.geometry import unit
from chatbot.encoders.vocabulary import Vocabulary
from chatbot.errors import ChatbotError, first_line, require
from chatbot.files import DATA
from chatbot.text.corpus import sentences

E5_PREFIX = "query: "
_E5 = re.compile(r"(?:^|[-_])e5[-_](?:small|base|large)(?!.*instruct)", re.IGNORECASE)
PROMPTS_FILE = "config_sentence_transformers.json"


def has_fast_bfloat16(device: str) -> bool:
    import torch

    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _cached_first(load: Callable[..., Any]) -> Any:
    """The hub's client retries an unreachable hub for minutes, even for a model that it has."""
    try:
        return load(local_files_only=True)
    except Exception:
        return load()


def query_prompt(name: str, prompts: Mapping[str, str]) -> str | None:
    """The e5 models are trained with a prefix, but their files do not say so."""
    return prompts.get("query") or (E5_PREFIX if _E5.search(Path(name).name) else None)


def load_sentence_transformer(name: str, device: str | None = None) -> Any:
    require(
        "pretrained", f"{name!r} is not skipthought, sgns or one of our model folders. A sentence-transformers model"
    )
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    load = partial(SentenceTransformer, name, device=device, trust_remote_code=False)
    try:
        model = _cached_first(load)
    except Exception as error:  # The hub, the loaders and their back ends share no exception type.
        cause = first_line(error)
        raise ChatbotError(f"{name}: not a model folder, and not loadable by sentence-transformers: {cause}") from error
    return model.bfloat16() if has_fast_bfloat16(model.device.type) else model


class TransformerVocabulary:
    def __init__(self, tokenizer: Any, stand_in: Vocabulary) -> None:
        self.tokenizer, self.stand_in = tokenizer, stand_in

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """A transformer is too slow to run on every word, so a shipped table serves, for the words that it can read."""
        return self.stand_in.vectors(words) * np.array(self.stand_in.piece_counts(words), bool)[:, None]

    def piece_counts(self, words: Sequence[str]) -> list[int]:
        tokenizer = self.tokenizer
        if not callable(tokenizer):  # Static models carry a bare `tokenizers.Tokenizer`.
            return [len(tokenizer.encode(word, add_special_tokens=False).ids) for word in words]
        encoded = tokenizer(list(words), add_special_tokens=False)["input_ids"] if words else []
        return [0 if tokenizer.unk_token_id in ids else len(ids) for ids in encoded]


class PretrainedEncoder(Encoder):
    lexical_weight = 0.15

    def __init__(self, name: str, stand_in: Vocabulary) -> None:
        self.name, self.network = name, load_sentence_transformer(name)
        self.vocabulary = TransformerVocabulary(self.network.tokenizer, stand_in)
        # Questions are matched with questions, so both sides take the query prompt.
        self.prompt = query_prompt(name, self.network.prompts)
        # Some models put all text within a cosine of 0.7; centring gives each the scale that confidence expects.
        sample = self._raw([line for line in sentences([DATA / "reference.txt"]) if line])
        self.centre, self.dim = sample.mean(axis=0), sample.shape[1]
        digest = hashlib.sha256(repr(self.prompt).encode())
        for weights in self.network.parameters():
            digest.update(
                weights.detach().flatten()[:: max(1, weights.numel() // 256)].bfloat16().float().cpu().numpy().tobytes()
            )
        self.fingerprint = digest.hexdigest()[:32]

    def _raw(self, texts: Sequence[str]) -> np.ndarray:
        vectors = self.network.encode(list(texts), prompt=self.prompt, batch_size=64, show_progress_bar=False)
        return unit(vectors.astype(np.float32))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return unit(self._raw(texts) - self.centre) if texts else np.zeros((0, self.dim), np.float32)

    def save(self, folder: Path) -> None:
        shutil.copytree(self.name, folder)
        if self.prompt and not self.network.prompts.get("query"):  # The copy loses the name that gave the prompt.
            file = folder / PROMPTS_FILE
            config = json.loads(file.read_bytes()) if file.exists() else {}
            config["prompts"] = {**self.network.prompts, "query": self.prompt}
            file.unlink(missing_ok=True)  # It may be read-only.
            file.write_text(json.dumps(config, indent=2), encoding="utf-8")
