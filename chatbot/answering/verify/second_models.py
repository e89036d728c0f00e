"""The two models behind the second opinion: which they are, and how they are fetched and opened."""

from typing import NamedTuple

from chatbot.encoders.exported.cache import ExportedModel
from chatbot.encoders.exported.runners import EntailmentRunner, SentenceRunner
from chatbot.errors import ChatbotError, SecondOpinionError, require

ENCODER = ExportedModel("sentence-transformers/all-mpnet-base-v2", SentenceRunner, download_megabytes=440)
CHECKER = ExportedModel("cross-encoder/nli-deberta-v3-xsmall", EntailmentRunner, download_megabytes=290)
TO_RUN = ("onnxruntime", "tokenizers")
TO_CONVERT = (*TO_RUN, "filelock", "huggingface_hub", "onnx", "torch", "transformers")


class Models(NamedTuple):
    encoder: SentenceRunner
    checker: EntailmentRunner


def _missing() -> list[ExportedModel]:
    if missing := [model for model in (ENCODER, CHECKER) if not model.is_ready()]:
        require("pretrained", "The second opinion", TO_CONVERT)
    return missing


def installation_notice() -> str | None:
    if not (missing := _missing()):
        return None
    return (
        f"Preparing the second opinion: a download of up to {sum(model.download_megabytes for model in missing)} MB, "
        f"then about a minute to convert it into {ENCODER.folder.parent}. This is done once."
    )


def install() -> None:
    for model in _missing():
        try:
            model.install()
        except ChatbotError as error:
            raise SecondOpinionError(f"the second opinion cannot be turned on, so nothing changed: {error}") from error


def load() -> Models:
    try:
        require("pretrained", "it", TO_RUN)
        return Models(ENCODER.open(), CHECKER.open())
    except ChatbotError as error:
        raise SecondOpinionError(
            f"the second opinion cannot load ({error}). `chatbot config second-opinion on` fetches its models again; "
            "`chatbot config second-opinion off` answers without it."
        ) from error
