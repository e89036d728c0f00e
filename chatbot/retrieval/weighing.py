"""Read the best few answers word by word: align them with the question, apply the guards and gather evidence."""

from collections.abc import Callable
from dataclasses import dataclass, field

from chatbot.knowledge.entry import Answer
from chatbot.retrieval import confidence, guards
from chatbot.retrieval.alignment import Aligner
from chatbot.retrieval.confidence import Setting
from chatbot.retrieval.ranking import Match
from chatbot.retrieval.reading import Reading

COVERAGE_WEIGHT = 0.3  # At most: a strong encoder, which needs less spelling, needs less of this too.
GUARDED_ANSWERS, GUARDED_PHRASINGS = 3, 12
ANSWER_CHARACTERS = 400


@dataclass(slots=True)
class Verdict:
    """The ranked answers to one question, before caution is applied."""

    matches: list[Match] = field(default_factory=list)
    answers: dict[int, Answer] = field(default_factory=dict)
    guards: dict[int, str | None] = field(default_factory=dict)
    evidence: dict[str, float] = field(default_factory=dict)
    exact: bool = False
    runner_up: bool = False  # The owner has ruled out the answer that ranked first.
    note: str | None = None


def _sample(answer: Answer, closest: int) -> list[str]:
    """The closest phrasing, then some of the others."""
    phrasings = answer.phrasings
    return [phrasings.pop(closest), *phrasings[:: 1 + len(phrasings) // GUARDED_PHRASINGS]]


def weigh(
    asked: Reading,
    matches: list[Match],
    answers: dict[int, Answer],
    setting: Setting,
    aligner: Aligner,
    read: Callable[[str], Reading],
) -> Verdict:
    closest = {match.answer: read(answers[match.answer].phrasing(match.position)) for match in matches}
    alignment = aligner.align(asked, list(closest.values()), setting.foreign)
    weight, typical = min(setting.lexical, COVERAGE_WEIGHT), sum(alignment.covered) / len(matches)
    lifts = {number: weight * (covered - typical) for number, covered in zip(closest, alignment.covered, strict=True)}
    matches = sorted((match._replace(score=match.score + lifts[match.answer]) for match in matches), reverse=True)

    tripped, phrasings, clear = dict[int, str | None](), dict[int, list[Reading]](), list[Match]()
    for match in matches[:GUARDED_ANSWERS]:
        answer = answers[match.answer]
        phrasings[answer.id] = list(map(read, _sample(answer, match.position)))
        tripped[answer.id] = guards.conflict(asked, phrasings[answer.id], answer.text[:ANSWER_CHARACTERS], read)
        clear += [] if tripped[answer.id] else [match]
        if len(clear) == 2:
            break
    best = matches[0]
    if clear and clear[0] is not best:
        doubted, passed = closest[best.answer], closest[clear[0].answer]
        if guards.are_twins(doubted, passed) and asked.coverage([passed])[0] >= asked.coverage([doubted])[0] - 0.05:
            best = clear[0]
    others = [match for match in matches if match is not best]
    # A twin that a guard has ruled out is no rival, and the weight that it drew belongs to the best match.
    ruled_out = [] if tripped[best.answer] else [match for match in others if tripped.get(match.answer)]
    twins = [match for match in ruled_out if guards.are_twins(closest[best.answer], closest[match.answer])]
    best = best._replace(score=best.score + sum(max(0, twin.score) for twin in twins))
    rival = next((match for match in others if match not in twins), None)

    known = [*phrasings[best.answer], read(answers[best.answer].text[:ANSWER_CHARACTERS])]
    leftovers = alignment.leftovers(list(closest).index(best.answer), asked, known)
    if not tripped[best.answer]:
        if setting.foreign < 0.5 and guards.shares_only_a_subject(
            asked, phrasings[best.answer], best.meaning, leftovers
        ):
            tripped[best.answer] = "subject"
        elif guards.swaps_a_word(asked, known, leftovers):
            tripped[best.answer] = "swap"
    evidence = confidence.evidence(best, rival, asked, phrasings[best.answer], leftovers, setting)
    return Verdict([best, *others], answers, tripped, evidence)
