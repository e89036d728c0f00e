"""What `chatbot train glove++` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from chatbot.training.models.glove_settings import GloveSettings

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class GlovePlusSettings(GloveSettings):
    """GloVe, with counts lent to rare words by words that look alike."""

    name = "glove++"

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.glove_plus import glove_plus

        return glove_plus(self, job)
