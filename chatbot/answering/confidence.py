"""The chance that the best match is right, with no labels from the owner.

A logistic function of the match and of the bot's shape, with one set of weights for a match of questions and one for a
match by a passage. A second opinion then revises the odds. `benchmarks/confidence.py` fits the weights across data
sets, bot sizes and encoders, and checks them on each set left out.
"""

import json
import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from chatbot.answering.match import Passage
from chatbot.answering.query import Query
from chatbot.answering.verify import Verified

WEIGHTS = Path(__file__).with_name("confidence.json")
BY_QUESTION, BY_PASSAGE, SECOND_OPINION = "question", "passage", "second opinion"
FIRST_OPINION = "first opinion"  # The log odds so far, among the second opinion's facts.
NO_ANSWER = 0.1  # Having no answer is always a rival, with this score; a tiny bot has no other.
VETOED = 0.65  # What is left of the confidence in a match that is not to be given.
MANY_PHRASINGS, MANY_ANSWERS = 50, 10_000  # More than this changes nothing.
SHORT_OF_CERTAIN = 0.9999

Facts = dict[str, float]


@dataclass(slots=True)
class Evidence:
    kind: str
    facts: Facts
    second_opinion: Facts = field(default_factory=dict)


def _of_any_match(query: Query, verified: Verified, answers: int) -> Facts:
    best = verified.ranking[0].match
    margin = best.score - max(NO_ANSWER, verified.rival.match.score if verified.rival else 0.0)
    return {
        "constant": 1.0,
        "root margin": math.sqrt(max(margin, 0)),
        "similarity": best.similarity,
        "length": math.log1p(sum(query.wording.weights.values())),
        "answers": math.log(min(max(answers, 2), MANY_ANSWERS)),
        "foreign": query.foreignness,
    }


def _of_passage(passage: Passage) -> Facts:
    return {
        "support": passage.support,
        "passage similarity": passage.similarity,
        "words in sentence": passage.words_in_sentence,
        "words in answer": passage.words_in_answer,
        "heaviest missing": passage.heaviest_missing,
    }


def _of_question(query: Query, verified: Verified, typical: float) -> Facts:
    first, spelling_share = verified.ranking[0], query.spelling_share
    best, asked, leftovers = first.match, first.asked, first.leftovers
    several = math.log(min(best.phrasings, MANY_PHRASINGS))
    seeks_otherwise = asked.sought and first.closest.sought and all(asked.sought != p.sought for p in first.phrasings)
    return {
        "score": best.score,
        "lead": best.similarity - (verified.rival.match.similarity if verified.rival else 0.0),
        "meaning": best.meaning,
        "spelling": best.spelling,
        "typical": typical,
        "crowding": best.crowding,
        "cohesion": best.cohesion,
        "unrepeated": math.log1p(first.closest.weight_missing_from([asked])),
        "unechoed": leftovers.unechoed,
        "missed": math.log1p(leftovers.all_missed),
        "most missed": leftovers.missed,
        "seeks another kind": bool(seeks_otherwise),
        "has passage": best.passage is not None,
        "support": best.passage.support if best.passage else 0.0,
        "phrasings": several,
        "spelling share": spelling_share,
        "score by phrasings": best.score * several,
        "meaning by spelling share": best.meaning * spelling_share,
        "spelling by spelling share": best.spelling * spelling_share,
    }


def evidence(query: Query, verified: Verified, typical: float, answers: int) -> Evidence:
    """`typical` is the similarity of a middling candidate, and `answers` the size of the bot."""
    best, common = verified.ranking[0].match, _of_any_match(query, verified, answers)
    if best.passage and best.by_passage:
        return Evidence(BY_PASSAGE, common | _of_passage(best.passage))
    return Evidence(BY_QUESTION, common | _of_question(query, verified, typical) | verified.facts)


@cache
def _weights() -> dict[str, Facts]:
    return json.loads(WEIGHTS.read_bytes())


def _log_odds(kind: str, facts: Facts) -> float:
    weights = _weights()[kind]
    return sum(weights.get(name, 0) * value for name, value in facts.items())


def confidence(found: Evidence, vetoed: bool) -> float:
    """Below 1, which is kept for a stored question typed again."""
    odds = _log_odds(found.kind, found.facts)
    if found.second_opinion:
        odds = _log_odds(SECOND_OPINION, {"constant": 1.0, FIRST_OPINION: odds, **found.second_opinion})
    chance = 0.5 + 0.5 * math.tanh(odds / 2)
    return min(round(chance * (VETOED if vetoed else 1), 4), SHORT_OF_CERTAIN)
