"""Step 5: answer, suggest or decline."""

from chatbot.answering import confidence
from chatbot.answering.match import Answers, Verdict
from chatbot.answering.reply import Candidate, Reply, Source
from chatbot.knowledge.entry import Answer

SUGGEST_FROM = 0.15


def stated(answer: Answer, question: str, stored: Answers) -> Reply:
    """A reply that gives this answer, with full confidence."""
    return Reply(
        "answer",
        answer=answer.text,
        question=question,
        confidence=1.0,
        candidates=[Candidate(question, answer.text, 1.0, answer.id)],
        id=answer.id,
        source=Source(stored.source_path(answer.source), answer.place or None, answer.details.link or None),
        topic=answer.details.topic or None,
        follow_ups=answer.details.follow_ups,
    )


def decide(verdict: Verdict, caution: float, stored: Answers) -> Reply:
    if not verdict.matches:
        return Reply("decline", note=verdict.note)
    candidates = [
        Candidate(
            question=match.answer.shown_for(match.position),
            answer=match.answer.text,
            score=round(match.score, 4),
            id=match.answer.id,
            guard=verdict.doubts.get(match.answer.id),
            passage=match.passage.text if match.passage and match.by_passage else None,
        )
        for match in verdict.matches
    ]
    chance = 1.0 if verdict.exact else confidence.confidence(verdict.evidence, verdict.is_doubted)
    if chance >= caution and not verdict.is_doubted:
        reply = stated(verdict.matches[0].answer, candidates[0].question, stored)
    else:
        reply = Reply("suggest" if chance >= SUGGEST_FROM else "decline")
    reply.confidence, reply.candidates, reply.exact = chance, candidates, verdict.exact
    return reply
