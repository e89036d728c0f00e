"""What the shipped verifier says of a match between two English questions.

Its word counts by how much the two share. True paraphrases in other words often fail to entail each other, but when
nearly all else is equal, the part that differs was meant.
"""

import math
from typing import NamedTuple

from chatbot.answering import word_lists
from chatbot.answering.alignment import Comparison
from chatbot.answering.wording import Wording
from chatbot.encoders.pair_judge import shipped_judge
from chatbot.encoders.pair_network import Judgement, chance_of

NOT_ENTAILED = -2.0  # Log odds. Above this, the network is merely unsure.
DOUBT_FROM = 0.35


def _words(wording: Wording) -> list[str]:
    return wording.text.split() or wording.words


def _share_asked_apart(asked: Wording, stored: Wording) -> float:
    """The weight of a closing question that has nothing of the stored one: "I did that; how do I undo it"."""
    start = max((at for at, word in enumerate(asked.words) if word in word_lists.ASKING), default=0)
    stems = {asked.stems[at] for at in asked.content() if at >= start}
    if not stems.isdisjoint(stored.weights):
        return 0.0
    return math.fsum(asked.weights[stem] for stem in stems) / sum(asked.weights.values())


class Reading(NamedTuple):
    judgement: Judgement
    overlap: float  # The mean share that each has of the other's words.
    moves_on: float  # High if the question tells of all that the stored one has, and then asks something else.

    @staticmethod
    def of(best: Comparison) -> "Reading":
        asked, stored = best.asked, best.closest
        (judgement,) = shipped_judge().judge(_words(asked), [_words(stored)])
        repeated = stored.share_in([asked])
        moves_on = repeated * math.sqrt(_share_asked_apart(asked, stored))
        return Reading(judgement, (asked.share_in([stored]) + repeated) / 2, moves_on)

    def _objections(self) -> dict[str, float]:
        """Each from 0 to 1."""
        return {
            "not entailed": self.overlap * chance_of(NOT_ENTAILED - self.judgement.entails),
            "moves on": self.moves_on * chance_of(NOT_ENTAILED - self.judgement.entailed),
            "contradicts": self.overlap * chance_of(self.judgement.contradicts),
        }

    @property
    def is_doubtful(self) -> bool:
        return max(self._objections().values()) >= DOUBT_FROM

    def fit(self) -> dict[str, float]:
        return {"judged": 1.0, "entails": self.judgement.entails, "judged cosine": self.judgement.cosine}

    def sameness(self) -> dict[str, float]:
        return {"judged": 1.0, **self._objections()}
