"""What `chatbot train paragraph` takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from chatbot.training.data.text_settings import EpochRule
from chatbot.training.models.shared.word_settings import WordSettings
from chatbot.training.options import Option

if TYPE_CHECKING:
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer

# More than for word vectors, since a paragraph's vector learns only from its own words.
EPOCHS = EpochRule(tokens_to_see=30_000_000, fewest=10, most=50)


@dataclass(frozen=True, kw_only=True)
class ParagraphSettings(WordSettings):
    """Paragraph vectors: a vector for each document helps to predict its words."""

    name = "paragraph"
    default_rules: ClassVar = {**WordSettings.default_rules, "epochs": EPOCHS}

    mode: Annotated[str, Option("The paragraph alone, or with the neighbours.", choices=("dbow", "dm"))] = "dbow"

    @property
    def uses_neighbours(self) -> bool:
        return self.mode == "dm"

    def trainer(self, job: "Job") -> "Trainer":
        from chatbot.training.models.paragraph import ParagraphVectors

        return ParagraphVectors(self, job)

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if not self.uses_neighbours:
            idle["window"] = "without --mode dm"
        return idle
