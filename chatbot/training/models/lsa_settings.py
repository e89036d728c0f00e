"""What `chatbot train lsa` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from chatbot.training.data.text_settings import TextSettings
from chatbot.training.options import Option

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

EPOCHS = 4


@dataclass(frozen=True, kw_only=True)
class LsaSettings(TextSettings):
    """Latent semantic analysis: word vectors from a truncated SVD."""

    name = "lsa"
    default_rules: ClassVar = {"epochs": EPOCHS}

    matrix: Annotated[str, Option("Words by documents, or by neighbours.", choices=("document", "window"))] = "document"
    window: Annotated[int, Option("With --matrix window, neighbours on each side.", 1, 50)] = 5

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.lsa import Lsa

        return Lsa(self, job)

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if self.matrix != "window":
            idle["window"] = "without --matrix window"
        return idle
