"""What `chatbot train sgns` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from chatbot.training.models.shared.word_settings import Word2VecSettings

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class SkipGramSettings(Word2VecSettings):
    """Skip-gram word vectors: each word predicts its neighbours."""

    name = "sgns"

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.sgns import skip_gram

        return skip_gram(self, job)
