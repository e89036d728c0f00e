"""What `chatbot train nplm` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from chatbot.training.data.text_settings import EpochRule, TextSettings
from chatbot.training.options import LearningRate, Option

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

EPOCHS = EpochRule(tokens_to_see=3_000_000, fewest=1, most=5)
LR = 3e-3


@dataclass(frozen=True, kw_only=True)
class NplmSettings(TextSettings):
    """A neural language model, which predicts the next word."""

    name = "nplm"
    default_rules: ClassVar = {"epochs": EPOCHS, "lr": LR}

    window: Annotated[int, Option("The words before the one to predict.", 1, 50)] = 5
    hidden: Annotated[int | None, Option("The size of the hidden layer. Default: --dim.", 2, 4096)] = None
    direct: Annotated[bool, Option("Connect the words straight to the output too.")] = False
    decay: Annotated[float, Option("Weight decay.", 0, 10)] = 0.05
    lr: LearningRate = None

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.nplm import Nplm

        return Nplm(self, job)
