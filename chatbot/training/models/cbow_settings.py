"""What `chatbot train cbow` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from chatbot.training.models.shared.word_settings import Word2VecSettings

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class CbowSettings(Word2VecSettings):
    """CBOW word vectors: the mean of a word's neighbours predicts it."""

    name = "cbow"

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.cbow import cbow

        return cbow(self, job)
