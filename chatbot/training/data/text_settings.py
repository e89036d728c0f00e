"""The settings that every model of running text has."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

from chatbot.errors import ChatbotError
from chatbot.training.options import ModelSettings, Option

if TYPE_CHECKING:
    from chatbot.training.loop.from_model import Start

MIN_COUNT = 5
Window = Annotated[int, Option("Neighbours on each side.", 1, 50)]


class EpochRule(NamedTuple):
    """Unless the user chooses: a small corpus needs many passes, and a large one few."""

    tokens_to_see: int
    fewest: int
    most: int

    def for_corpus(self, tokens: int) -> int:
        return min(max(round(self.tokens_to_see / tokens), self.fewest), self.most)

    def __str__(self) -> str:
        return f"{self.fewest} to {self.most}, to see about {self.tokens_to_see:,} tokens"


@dataclass(frozen=True, kw_only=True)
class TextSettings(ModelSettings):
    data_help = "Plain text or messages JSONL, compressed or not."
    unit = "tokens"
    usage = "chatbot chat FILE --encoder {out}"
    default_dim: ClassVar[int] = 128

    dim: Annotated[int | None, Option("Dimensions. Default: 128.", 2, 4096)] = None
    words: Annotated[bool, Option("Whole words in place of pieces.")] = False
    phrases: Annotated[bool, Option("Whole words, with pairs such as new_york joined.")] = False
    min_count: Annotated[int, Option("With whole words, drop rarer ones.", least=1)] = MIN_COUNT
    pieces: Annotated[int | None, Option("Most pieces. Default: 1,000 to 24,000, by corpus size.", 300, 10**6)] = None
    public: Annotated[bool, Option("The conversations are public: keep their names and rare words.")] = False

    @property
    def whole_words(self) -> bool:
        return self.words or self.phrases

    def dim_after(self, start: "Start | None") -> int:
        if start:
            return start.model.dim
        return self.dim or self.default_dim

    def idle(self) -> dict[str, str]:
        if self.start:
            return {"pieces": "with --from, which keeps that model's tokenizer"}
        if self.whole_words:
            return {"pieces": "with --words or --phrases"}
        return {"min_count": "without --words or --phrases"}

    def check_start(self, start: "Start") -> None:
        start.refuse_other_size("--dim", self.dim, start.model.dim, "dimensions")
        if start.has_pieces and (self.whole_words or self.min_count != MIN_COUNT):
            raise ChatbotError(f"{start.name} was trained on pieces; leave out --words, --phrases and --min-count")
