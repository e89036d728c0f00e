"""What `chatbot train distill` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from chatbot.errors import ChatbotError
from chatbot.training.models.shared.sentence_settings import SentenceSettings
from chatbot.training.options import Option

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.start import Start
    from chatbot.training.loop.trainer import Trainer

TEACHER = "sentence-transformers/all-mpnet-base-v2"


@dataclass(frozen=True, kw_only=True)
class DistillSettings(SentenceSettings):
    """Either encoder, taught to give the vectors of a sentence-transformers model."""

    name = "distill"
    default_dim = 256

    dim: Annotated[int | None, Option("Dimensions. Default: 256.", 2, 4096)] = None
    teacher: Annotated[str, Option("A sentence-transformers model.")] = TEACHER
    student: Annotated[
        str | None,
        Option("A GRU, or a plain table. Default: as --from, else skipthought.", choices=("skipthought", "sgns")),
    ] = None

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.distill import Distillation

        return Distillation(self, job)

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if self.student == "sgns":
            idle["hidden"] = "with --student sgns"
        return idle

    def check_start(self, start: "Start") -> None:
        super().check_start(start)
        if self.hidden and not self.student and not start.hidden:
            raise ChatbotError(f"--hidden does not apply: {start.name} has no GRU; add --student skipthought for one")
