"""What `chatbot train skipthought` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from chatbot.training.data.text_settings import EpochRule
from chatbot.training.models.shared.sentence_settings import SentenceSettings

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

EPOCHS = EpochRule(tokens_to_see=1_000_000, fewest=1, most=6)
LR = 2e-3


@dataclass(frozen=True, kw_only=True)
class SkipThoughtSettings(SentenceSettings):
    """A GRU sentence encoder, trained to write the sentences before and after."""

    name = "skipthought"
    default_rules: ClassVar = {"epochs": EPOCHS, "lr": LR}

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.skipthought import SkipThought

        return SkipThought(self, job)
