"""The chance that the best match is right, with no labels from the owner.

A logistic function of the match and of the bot's shape. `benchmarks/confidence.py` fits the weights across data sets,
bot sizes and encoders, and checks them on each set left out.
"""

import json
import math
from functools import cache
from pathlib import Path

from chatbot.answering.query import Query
from chatbot.answering.verify import Verified

WEIGHTS = Path(__file__).with_name("confidence.json")
NO_ANSWER = 0.1  # Having no answer is always a rival, with this score; a tiny bot has no other.
DOUBTED = 0.65  # What is left of the confidence in a match that trips a guard.
MANY_PHRASINGS, MANY_ANSWERS = 50, 10_000  # More than this changes nothing.
USUAL_PROSE = 0.25
SHORT_OF_CERTAIN = 0.9999


def evidence(query: Query, verified: Verified, typical: float, answers: int) -> dict[str, float]:
    """`typical` is the similarity of a middling candidate, and `answers` the size of the bot."""
    first, rival = verified.ranking[0], verified.rival.match if verified.rival else None
    best, asked, leftovers, lexical = first.match, first.asked, first.leftovers, query.spelling_share
    margin = best.score - max(NO_ANSWER, rival.score if rival else 0.0)
    several = math.log(min(best.phrasings, MANY_PHRASINGS))
    size = math.log(min(max(answers, 2), MANY_ANSWERS))
    seeks_another_kind = (
        asked.sought and first.closest.sought and all(asked.sought != p.sought for p in first.phrasings)
    )
    return {
        "constant": 1.0,
        "score": best.score,
        "root margin": math.sqrt(max(margin, 0)),
        "similarity": best.similarity,
        "lead": best.similarity - (rival.similarity if rival else 0.0),
        "meaning": best.meaning,
        "spelling": best.spelling,
        "prose": 0.0,
        "typical": typical,
        "crowding": best.crowding,
        "cohesion": best.cohesion,
        "unrepeated": math.log1p(first.closest.weight_missing_from([asked])),
        "echoed": leftovers.echoed,
        "unechoed": leftovers.unechoed,
        "missed": math.log1p(leftovers.all_missed),
        "seeks another kind": bool(seeks_another_kind),
        "has prose": best.passage is not None,
        "length": math.log1p(sum(asked.weights.values())),
        "phrasings": several,
        "answers": size,
        "lexical": lexical,
        "foreign": query.foreignness,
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
    return min(round(chance * (DOUBTED if doubted else 1), 4), SHORT_OF_CERTAIN)
