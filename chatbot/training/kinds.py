"""The kinds of encoder that can go on learning. Torch is imported only once a network is asked for."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from chatbot.training.models.sgns_settings import SkipGramSettings
from chatbot.training.models.skipthought_settings import SkipThoughtSettings
from chatbot.training.options import ModelSettings

if TYPE_CHECKING:
    from chatbot.training.models.shared.sentence_networks import AverageNetwork


class Tunable(NamedTuple):
    network_type: Callable[[], "type[AverageNetwork]"]  # The encoder's twin in torch.
    unsupervised: Callable[..., ModelSettings]  # How it learns from text with no labels.


def _average_network() -> "type[AverageNetwork]":
    from chatbot.training.models.shared.sentence_networks import AverageNetwork

    return AverageNetwork


def _gru_network() -> "type[AverageNetwork]":
    from chatbot.training.models.shared.sentence_networks import GruNetwork

    return GruNetwork


TUNABLE = {
    "average": Tunable(_average_network, SkipGramSettings),
    "gru": Tunable(_gru_network, partial(SkipThoughtSettings, epochs=2)),
}
