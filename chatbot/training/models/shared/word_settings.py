"""The settings that the word2vec family shares."""

from dataclasses import dataclass
from typing import Annotated

from chatbot.training.data.text_settings import TextSettings, Window
from chatbot.training.options import LearningRate, Option


@dataclass(frozen=True, kw_only=True)
class WordSettings(TextSettings):
    window: Window = 5
    negatives: Annotated[int, Option("Noise words for each prediction.", 1, 100)] = 5
    sample: Annotated[float, Option("Subsample words commoner than this; 0 keeps all.", 0, 1)] = 1e-4
    lr: LearningRate = None


@dataclass(frozen=True, kw_only=True)
class Word2VecSettings(WordSettings):
    """For the models that have a choice of loss."""

    loss: Annotated[str, Option("Noise words, or a Huffman tree.", choices=("negative", "hierarchical"))] = "negative"

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if self.loss == "hierarchical":
            idle["negatives"] = "with --loss hierarchical"
        return idle
