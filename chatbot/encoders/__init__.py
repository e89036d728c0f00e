"""Text to unit vectors."""

from functools import cache
from pathlib import Path

from chatbot.encoders.average import AverageEncoder
from chatbot.encoders.base import Encoder, TokenEncoder
from chatbot.encoders.folder import MANIFEST, Model, read_model
from chatbot.encoders.gru import GruEncoder
from chatbot.encoders.paragraph import ParagraphEncoder
from chatbot.errors import ChatbotError
from chatbot.files import PRETRAINED

DEFAULT = "skipthought"
SHIPPED = ("skipthought", "sgns")
KINDS: dict[str, type[TokenEncoder]] = {"average": AverageEncoder, "gru": GruEncoder, "paragraph": ParagraphEncoder}


def model_folder(name: str | Path) -> Path:
    return PRETRAINED / name if name in SHIPPED else Path(name)


def encoder_of(model: Model) -> TokenEncoder:
    if model.kind not in KINDS:
        raise ChatbotError(f"a model of the kind {model.kind!r} needs a newer release")
    return KINDS[model.kind](model)


@cache
def _published(name: str) -> Encoder:
    if name in SHIPPED:
        return encoder_of(read_model(model_folder(name)))
    from chatbot.encoders.pretrained import PretrainedEncoder

    return PretrainedEncoder(name, _published("sgns").vocabulary)


def load_encoder(name: str | Path) -> Encoder:
    """Open `skipthought`, `sgns`, a model folder or a sentence-transformers model."""
    folder = Path(name)
    if name in SHIPPED or (folder / "modules.json").exists():
        return _published(str(name))
    if folder.exists() or isinstance(name, Path) or name.startswith((".", "/")):
        return encoder_of(read_model(folder))
    return _published(name)


__all__ = ["DEFAULT", "MANIFEST", "SHIPPED", "Encoder", "encoder_of", "load_encoder", "model_folder"]
