"""How a model declares its settings. Its subcommand, its checks and the record of a run all follow from them.

Settings import nothing heavy, so that `--help` is quick and works without the training libraries.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, get_args

from chatbot.errors import ChatbotError

if TYPE_CHECKING:
    from chatbot.training.loop.from_model import Start
    from chatbot.training.loop.job import Job
    from chatbot.training.loop.trainer import Trainer


class Option(NamedTuple):
    """Goes in a setting's `Annotated` type. `flag` is needed only where it is not the setting's name."""

    help: str
    least: float | None = None
    most: float = math.inf
    choices: tuple[str, ...] = ()
    flag: str = ""

    def check(self, value: Any) -> None:
        if self.choices and value not in self.choices:
            raise ChatbotError(f"{self.flag} must be {' or '.join(self.choices)}, not {value!r}")
        if self.least is None or self.least <= value <= self.most:
            return
        if self.most == math.inf:
            raise ChatbotError(f"{self.flag} must be at least {self.least:g}, not {value}")
        raise ChatbotError(f"{self.flag} must be from {self.least:,} to {self.most:,}, not {value}")


class Declared(NamedTuple):
    """One setting of a model, as its class declares it."""

    name: str
    value_type: Any
    default: Any
    option: Option


LearningRate = Annotated[float | None, Option("The learning rate.", least=1e-9)]


@dataclass(frozen=True, kw_only=True)
class ModelSettings(ABC):
    """What decides the result of a run. None leaves a value to the trainer, which picks it from the data.

    A model's subclass has the help of its subcommand as its docstring.
    """

    name: ClassVar[str]  # Of the subcommand.
    data_help: ClassVar[str]  # What its files hold.
    unit: ClassVar[str]  # What the size of an epoch counts.
    usage: ClassVar[str]  # A command to try on the folder `{out}`.
    default_rules: ClassVar[Mapping[str, object]] = {}  # For the help: what the trainer picks in place of a None.

    epochs: Annotated[int | None, Option("Passes over the data.", 1, 10_000)] = None
    start: Annotated[str | None, Option("Start from this model, and keep its tokenizer.", flag="--from")] = None
    seed: Annotated[int, Option("With --threads 1 on a CPU, a seed always gives the same model.", 0, 2**32 - 1)] = 0

    def __post_init__(self) -> None:
        chosen = [setting for setting in self.declared() if getattr(self, setting.name) != setting.default]
        for setting in chosen:
            setting.option.check(getattr(self, setting.name))
        self.refuse_idle(setting.name for setting in chosen)

    @abstractmethod
    def trainer(self, job: "Job") -> "Trainer":
        """Import the trainer here, since torch and numba each take a second or more."""

    def idle(self) -> dict[str, str]:
        """The settings that the others leave with no effect, each with the end of "does not apply ..."."""
        return {}

    def check_start(self, start: "Start") -> None:  # noqa: B027
        """Refuse a setting that the model of `--from` would overrule."""

    @classmethod
    def declared(cls) -> list[Declared]:
        settings = []
        for field in fields(cls):
            value_type, option = get_args(field.type)
            flag = option.flag or "--" + field.name.replace("_", "-")
            settings.append(Declared(field.name, value_type, field.default, option._replace(flag=flag)))
        return settings

    def refuse_idle(self, given: Iterable[str]) -> None:
        idle = self.idle()
        flags = {setting.name: setting.option.flag for setting in self.declared()}
        for name in given:
            if name in idle:
                raise ChatbotError(f"{flags[name]} does not apply {idle[name]}")

    def in_effect(self) -> dict[str, Any]:
        """What a model folder records of its settings."""
        idle = self.idle()
        values = {name: value for name, value in vars(self).items() if value is not None and name not in idle}
        return {"model": self.name, **values}
