"""The chance that the best match is right, with no labels from the owner.

A logistic function of the match and of the bot's shape. `benchmarks/confidence.py` fits the weights across data sets,
bot sizes and encoders, and checks them on each set left out.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from chatbot.retrieval.alignment import Leftovers
from chatbot.retrieval.ranking import Match
from chatbot.retrieval.reading import Reading

WEIGHTS = Path(__file__).with_name("confidence.json")
NO_ANSWER = 0.1  # Having no answer is always a rival, with this score; a tiny bot has no other.
DOUBTED = 0.65  # What is left of the confidence in a match that trips a guard.


class Setting(NamedTuple):
    """What is known of a search apart from its matches."""

    typical: float  # The similarity of a middling candidate.
    answers: float
    lexical: float
    foreign: float


def evidence(
    best: Match,
    rival: Match | None,
    asked: Reading,
    phrasings: Sequence[Reading],
    leftovers: Leftovers,
    setting: Setting,
) -> dict[str, float]:
    (typical, answers, lexical, foreign), closest = setting, phrasings[0]
    unrepeated = closest.coverage([asked])[1]
    margin = best.score - max(NO_ANSWER, rival.score if rival else 0.0)
    several, size = math.log(min(best.phrasings, 50)), math.log(min(max(answers, 2), 10_000))
    return {
        "constant": 1.0,
        "score": best.score,
        "root margin": math.sqrt(max(margin, 0)),
        "similarity": best.similarity,
        "lead": best.similarity - (rival.similarity if rival else 0.0),
        "meaning": best.meaning,
        "spelling": best.spelling,
        "prose": 0.0 if math.isnan(best.prose) else best.prose - 0.25,
        "typical": typical,
        "crowding": best.crowding,
        "cohesion": best.cohesion,
        "unrepeated": math.log1p(unrepeated),
        "echoed": leftovers.echoed,
        "unechoed": leftovers.unechoed,
        "missed": math.log1p(leftovers.all_missed),
        "seeks another kind": bool(
            asked.sought and closest.sought and all(asked.sought != p.sought for p in phrasings)
        ),
        "has prose": not math.isnan(best.prose),
        "length": math.log1p(sum(asked.weights.values())),
        "phrasings": several,
        "answers": size,
        "lexical": lexical,
        "foreign": foreign,
        "score by phrasings": best.score * several,
        "similarity by answers": best.similarity * size,
        "meaning by lexical": best.meaning * lexical,
        "spelling by lexical": best.spelling * lexical,
    }


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def confidence(facts: dict[str, float], doubted: bool) -> float:
    """Below 1, which is kept for a stored question typed again."""
    weights = _weights()
    chance = 0.5 + 0.5 * math.tanh(sum(weights.get(name, 0) * value for name, value in facts.items()) / 2)
    return min(round(chance * (DOUBTED if doubted else 1), 4), 0.9999)
