"""The settings that the word2vec family shares."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from chatbot.training.data.text_settings import EpochRule, TextSettings, Window
from chatbot.training.options import LearningRate, Option

WORD2VEC_EPOCHS = EpochRule(tokens_to_see=20_000_000, fewest=5, most=50)
WORD2VEC_LR = 0.05
CONTINUED_RATE = 0.4  # A trained model needs only a nudge; the full rate would erase it.
LR_WHEN_CONTINUED = f"times {CONTINUED_RATE} with --from"


@dataclass(frozen=True, kw_only=True)
class WordSettings(TextSettings):
    default_rules: ClassVar = {"epochs": WORD2VEC_EPOCHS, "lr": f"{WORD2VEC_LR}; {LR_WHEN_CONTINUED}"}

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
