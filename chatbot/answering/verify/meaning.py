"""What the shipped verifier says of a match between two English questions."""

import math

from chatbot.answering.alignment import Comparison
from chatbot.answering.wording import Wording
from chatbot.encoders.pair_judge import shipped_judge
from chatbot.encoders.pair_network import Judgement


def _chance(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def _words(wording: Wording) -> list[str]:
    return wording.text.split() or wording.words


def judge(best: Comparison) -> Judgement:
    return shipped_judge().judge(_words(best.asked), [_words(best.closest)])[0]


def evidence(judgement: Judgement, best: Comparison) -> dict[str, float]:
    return {
        "judged": 1.0,
        "_e": judgement.entails, "_d": judgement.entailed, "_c": judgement.contradicts, "_cos": judgement.cosine,
        "_a": best.asked.share_in([best.closest]), "_s": best.closest.share_in([best.asked]),
    }


def doubt(judgement: Judgement, best: Comparison) -> str | None:
    return "meaning" if judgement.contradicts > 0 else None
