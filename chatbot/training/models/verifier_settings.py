"""What training the verifier takes. Only the recipe does that, so it is no subcommand."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from chatbot.training.options import LearningRate, ModelSettings, Option

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class VerifierSettings(ModelSettings):
    """A judge of whether two questions ask the same. It starts from an encoder's word vectors."""

    name = "verifier"
    unit = "pairs"

    dim: Annotated[int, Option("Dimensions of a word.", 2, 1024)] = 96
    words: Annotated[int, Option("The most words in its table.", 2, 1_000_000)] = 24_000
    lr: LearningRate = None

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.verifier import VerifierTrainer

        return VerifierTrainer(self, job)
