"""`learn --accept`: take new phrasings without review, and so without any word that may be one person's own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from chatbot.answering.candidates import LeftOut
from chatbot.answering.pipeline import Pipeline
from chatbot.answering.verdict import Verdict
from chatbot.engine import Snapshot
from chatbot.index.index import Index
from chatbot.knowledge import editing
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.proposals import Proposal
from chatbot.text.english import FUNCTION_WORDS
from chatbot.text.markup import readable
from chatbot.text.normalize import exact_key
from chatbot.text.privacy import PLACEHOLDER
from chatbot.text.privacy.rare_words import RareWords, terms_of

# How far the agent's answer may trail the one that the other phrasings point to.
DOUBT = 0.55
CLEAR_CASE = 0.3
KEPT_SHARE = 0.4  # Of the words that carry meaning. With fewer, what is left asks something else.


def owners_text(answers: Iterable[Answer]) -> list[str]:
    return [text for answer in answers for text in (readable(answer.text), *answer.questions)]


def _content(text: str) -> set[str]:
    return {term for term in terms_of(PLACEHOLDER.sub(" ", text)) if " " not in term} - FUNCTION_WORDS


def impersonal(question: str, shared: Iterable[str], rare: RareWords) -> str | None:
    """The question without its rare words; None if too little of it is left."""
    rest = rare.dropped_from(question, set(shared))
    if rest == question:
        return rest
    return rest if (left := _content(rest)) and len(left) >= KEPT_SHARE * len(_content(question)) else None


@dataclass
class Vetted:
    """`taken` has the proposals that are settled, those that proved to be known already among them."""

    taken: list[Proposal] = field(default_factory=list)
    held_back: list[Proposal] = field(default_factory=list)
    new_phrasings: int = 0
    index: Index | None = None  # It has the new phrasings' vectors.


def _plausible(verdict: Verdict, answer: str) -> bool:
    scores = {match.answer.text: match.score for match in verdict.matches}
    best = max(scores.values(), default=0)
    return best - scores[answer] < DOUBT if answer in scores else best < CLEAR_CASE


def _doubtful(
    current: Pipeline, answers: Mapping[int, Answer], offered: Mapping[int, Sequence[str]]
) -> tuple[set[tuple[int, str]], Index]:
    """Each is asked of a bot that holds all the others. Return those that point to another answer, and its index."""
    taught = [replace(answer, learned=[*answer.learned, *offered.get(answer.id, ())]) for answer in answers.values()]
    trial = Pipeline.over(taught, current.encoder, current.settings, current.index)
    asked, left_out = [], []
    for number, phrasings in offered.items():
        for position, phrasing in enumerate(phrasings, len(answers[number].phrasings)):
            asked.append((number, phrasing))
            left_out.append(LeftOut(number, [position]))
    judged = zip(asked, trial.verdicts([phrasing for _, phrasing in asked], left_out=left_out), strict=True)
    return {(n, phrasing) for (n, phrasing), verdict in judged if not _plausible(verdict, answers[n].text)}, trial.index


def accept_phrasings(snapshot: Snapshot, answers: Mapping[int, Answer], waiting: Iterable[Proposal]) -> Vetted:
    """Teach the bot those of the proposed phrasings that are safe to take."""
    vetted, rare = Vetted(), RareWords(owners_text(answers.values()))
    owners = {exact_key(phrasing): answer.id for answer in answers.values() for phrasing in answer.phrasings}
    candidates: list[tuple[Proposal, int, str]] = []
    offered: dict[int, dict[str, str]] = {}
    for item in sorted(waiting, key=lambda item: -item.count):
        if item.answer_id is None or item.answer_id not in answers:
            continue
        if (phrasing := impersonal(item.question, item.shared, rare)) is None:
            vetted.held_back.append(item)
        elif owners.get(exact_key(phrasing)) == item.answer_id:
            vetted.taken.append(item)
        else:
            phrasing = offered.setdefault(item.answer_id, {}).setdefault(exact_key(phrasing), phrasing)
            candidates.append((item, item.answer_id, phrasing))
    if not candidates:
        return vetted
    doubtful, vetted.index = _doubtful(
        snapshot.pipeline, answers, {n: list(by_key.values()) for n, by_key in offered.items()}
    )
    accepted: dict[int, list[str]] = {}
    for item, number, phrasing in candidates:
        # Of several answers given to one question, only the commonest can be taken.
        if (number, phrasing) not in doubtful and owners.setdefault(exact_key(phrasing), number) == number:
            vetted.taken.append(item)
            accepted.setdefault(number, []).append(phrasing)
        else:
            vetted.held_back.append(item)
    vetted.new_phrasings = sum(editing.teach(snapshot.store, number, new) for number, new in accepted.items())
    return vetted
