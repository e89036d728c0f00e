"""What `chatbot train glove` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from chatbot.training.data.text_settings import EpochRule, TextSettings, Window
from chatbot.training.options import LearningRate

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

EPOCHS = EpochRule(tokens_to_see=100_000_000, fewest=15, most=50)
LR = 0.05


@dataclass(frozen=True, kw_only=True)
class GloveSettings(TextSettings):
    """GloVe word vectors, fitted to how often words stand near each other."""

    name = "glove"
    default_rules: ClassVar = {"epochs": EPOCHS, "lr": LR}

    window: Window = 5
    lr: LearningRate = None

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.glove import glove

        return glove(self, job)
