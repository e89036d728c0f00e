"""`learn --accept`: take new phrasings without review, but not where the agent seems to have given the wrong answer."""

from chatbot.knowledge import editing, proposals
from chatbot.knowledge.entry import Answer, Entry
from chatbot.knowledge.proposals import Proposal
from chatbot.retrieval.engine import scratch_responder
from chatbot.retrieval.index import Index
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.weighing import Verdict
from chatbot.text.normalize import exact_key

# How far the agent's answer may trail the one that the other phrasings point to.
DOUBT = 0.55
CLEAR_CASE = 0.3


def _plausible(verdict: Verdict, answer: str) -> bool:
    scores = {verdict.answers[match.answer].text: match.score for match in verdict.matches}
    best = max(scores.values(), default=0)
    return best - scores[answer] < DOUBT if answer in scores else best < CLEAR_CASE


def accept_phrasings(bot: Responder, answers: dict[int, Answer]) -> tuple[int, int, Index | None]:
    """Each is asked of a bot that holds all the others. Return how many were taken and held back, and its index."""
    waiting: dict[int, list[Proposal]] = {}
    for item in proposals.read(bot.store, "status = 'pending' AND kind = 'phrasing' AND origin = 'log'"):
        if item.answer_id in answers:
            waiting.setdefault(item.answer_id, []).append(item)
    if not waiting:
        return 0, 0, None
    entries = [
        Entry(a.text, [item.questions[0] for item in waiting.get(a.id, ())] + a.phrasings, a.details)
        for a in answers.values()
    ]
    trial = scratch_responder(entries, bot.encoder, bot.index, bot.settings.synonyms)
    # A scratch bot numbers its answers from 1, in order.
    asked = [
        (item, (place, [position]))
        for place, number in enumerate(answers, 1)
        for position, item in enumerate(waiting.get(number, ()))
    ]
    verdicts = trial.verdicts([item.questions[0] for item, _ in asked], without=[hidden for _, hidden in asked])
    taken = {exact_key(phrasing) for answer in answers.values() for phrasing in answer.phrasings}
    judged = [
        (item, _plausible(verdict, answers[item.answer_id or 0].text))
        for (item, _), verdict in zip(asked, verdicts, strict=True)
    ]
    # Of several answers given to one question, only the commonest can be taken.
    for item, plausible in sorted(judged, key=lambda pair: -pair[0].count):
        if plausible and (key := exact_key(item.questions[0])) not in taken:
            item.status = "accepted"
            taken.add(key)
        else:
            item.origin = "unsure"
    accepted = sum(
        editing.teach(bot.store, n, [i.questions[0] for i in items if i.status == "accepted"])
        for n, items in waiting.items()
    )
    proposals.write(bot.store, [item for item, _ in judged])
    return accepted, len(judged) - accepted, trial.index
