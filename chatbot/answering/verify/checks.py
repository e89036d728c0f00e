"""The verifier in use: exact checks may forbid a match; rules and a small network speak for or against it."""

from collections.abc import Sequence

from chatbot.answering.alignment import Comparison
from chatbot.answering.query import Query
from chatbot.answering.verify import Verified, conflicts, literals, meaning
from chatbot.index.language import MOSTLY_FOREIGN

CHECKED = 3
TWIN_OVERLAP = 0.45
TWIN_SHORTFALL = 0.05  # How much less of the question a twin may cover than the match whose place it takes.


def _are_twins(one: Comparison, other: Comparison) -> bool:
    """Whether two stored questions differ in little but what the checks look for."""
    return min(one.closest.share_in([other.closest]), other.closest.share_in([one.closest])) >= TWIN_OVERLAP


def _has_a_third_thing(passed: Comparison, doubted: Comparison) -> bool:
    """Asked about one drug and doubted for a second, the question about a third is no better."""
    asked, twin = passed.asked, passed.closest
    covers_more = asked.share_in([twin]) > asked.share_in([doubted.closest])
    stems = (twin.stems[at] for at in twin.content())
    return not covers_more and any(stem not in asked.weights and stem not in doubted.closest.weights for stem in stems)


def _may_step_in(passed: Comparison, doubted: Comparison, doubt: str) -> bool:
    if doubt in literals.CHECKS and _has_a_third_thing(passed, doubted):
        return False
    asked = passed.asked
    covers_as_much = asked.share_in([passed.closest]) >= asked.share_in([doubted.closest]) - TWIN_SHORTFALL
    return _are_twins(doubted, passed) and covers_as_much


def _conflict(query: Query, comparison: Comparison) -> str | None:
    """The rules compare two questions, so they say nothing of a match by a passage."""
    if literal := literals.conflict(query, comparison):
        return literal
    return None if comparison.match.by_passage else conflicts.conflict(comparison)


def _leftover_doubt(query: Query, best: Comparison) -> str | None:
    if query.foreignness < MOSTLY_FOREIGN and conflicts.shares_only_a_subject(best):
        return "subject"
    return "swap" if conflicts.swaps_a_word(best) else None


def _choose(query: Query, ranking: Sequence[Comparison]) -> Verified:
    """The best match, or its twin if that passes a check which the best one fails."""
    doubts, passed = dict[int, str](), list[Comparison]()
    for comparison in ranking[:CHECKED]:
        if conflict := _conflict(query, comparison):
            doubts[comparison.match.answer.id] = conflict
        else:
            passed.append(comparison)
        if len(passed) == 2:  # A winner and its rival.
            break
    best = ranking[0]
    if passed and passed[0] is not best and _may_step_in(passed[0], best, doubts[best.match.answer.id]):
        best = passed[0]
    others = [comparison for comparison in ranking if comparison is not best]
    rivals = others
    if best.match.answer.id not in doubts:
        # A twin that has been ruled out is no rival, and the weight that it drew belongs to the best match.
        twins = [other for other in others if other.match.answer.id in doubts and _are_twins(best, other)]
        best.match.score += sum(max(0, twin.match.score) for twin in twins)
        rivals = [other for other in others if other not in twins]
    return Verified([best, *others], next(iter(rivals), None), doubts)


class Checks:
    def verify(self, query: Query, ranking: Sequence[Comparison]) -> Verified:
        verified = _choose(query, ranking)
        best, doubts = verified.ranking[0], verified.doubts
        if best.match.by_passage:
            return verified
        doubt = doubts.get(best.match.answer.id) or _leftover_doubt(query, best)
        if doubt and doubt not in literals.CHECKS:
            verified.facts |= conflicts.evidence(doubt, best)
        if query.foreignness < MOSTLY_FOREIGN:
            judgement = meaning.judge(best)
            verified.facts |= meaning.evidence(judgement, best)
            doubt = doubt or meaning.doubt(judgement, best)
        if doubt:
            doubts[best.match.answer.id] = doubt
        return verified
