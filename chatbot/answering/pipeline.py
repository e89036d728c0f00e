"""From a question to a reply: read the query, find candidates, rank, verify, decide."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from chatbot.answering import confidence, ridge
from chatbot.answering.alignment import Aligner
from chatbot.answering.candidates import Candidates, LeftOut, find_candidates
from chatbot.answering.corrections import Corrections
from chatbot.answering.decision import decide
from chatbot.answering.match import MOST_MATCHES, AnswerList, Answers, Match, Verdict
from chatbot.answering.passages import PassageReader
from chatbot.answering.query import Query, QueryReader
from chatbot.answering.reply import Reply
from chatbot.answering.verify import Verifier
from chatbot.answering.verify.guards import Guards
from chatbot.answering.wording import Wording
from chatbot.encoders import Encoder
from chatbot.index.building import Builder
from chatbot.index.index import Index
from chatbot.index.segment import LONGEST_QUESTION
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.settings import BotSettings
from chatbot.text.cleaning import Cleaner

if TYPE_CHECKING:
    from chatbot.answering.verify.second_opinion import SecondOpinion

BATCH = 256
CACHED_WORDINGS = 4096


class Pipeline:
    """Answers from one state of a bot. Over a store, use it inside the transaction that its index belongs to."""

    def __init__(
        self, stored: Answers, index: Index, settings: BotSettings, second_opinion: "SecondOpinion | None" = None
    ) -> None:
        self.stored, self.index, self.settings, self.second_opinion = stored, index, settings, second_opinion
        self.encoder = index.matcher.encoder
        self.clean = clean = Cleaner(settings.synonyms)
        self.wording = lru_cache(CACHED_WORDINGS)(lambda text: Wording(clean(text[:LONGEST_QUESTION])))
        self.reader = QueryReader(index, clean)
        self.corrections = Corrections(settings.wrong, self.reader, self.wording)
        self.passages = PassageReader(index, clean)
        self.aligner = Aligner(index, self.wording)
        self.verifier: Verifier = Guards()

    @classmethod
    def over(
        cls, answers: Sequence[Answer], encoder: Encoder, settings: BotSettings, vectors_from: Index | None = None
    ) -> Self:
        """Over a list of answers, with no store: to try something out."""
        reusable = vectors_from.segments if vectors_from and vectors_from.matcher.encoder is encoder else ()
        segment = Builder(encoder, Cleaner(settings.synonyms), reusable).segment(sorted(answers, key=lambda a: a.id))
        return cls(AnswerList(answers), Index(encoder, segment), settings)

    def replies(self, questions: Sequence[str], topic: str | None = None) -> list[Reply]:
        return self.decide(self.verdicts(questions, topic))

    def verdicts(
        self, questions: Sequence[str], topic: str | None = None, left_out: Sequence[LeftOut] = ()
    ) -> Iterator[Verdict]:
        if self.second_opinion:
            self.second_opinion.models()  # A fault shows whatever is asked.
        for start in range(0, len(questions), BATCH):
            queries = self.reader.read(questions[start : start + BATCH])
            candidates = find_candidates(self.index, queries, topic, left_out[start : start + BATCH])
            yield from map(self._judge, queries, candidates)

    def _rank(self, query: Query, candidates: Candidates, most: int) -> ridge.Ranked:
        ranked, typical = ridge.rank(query, candidates.pool, self.stored, most)
        return ridge.Ranked(self.passages.support(query, ranked)[:most], typical)

    def _judge(self, query: Query, candidates: Candidates) -> Verdict:
        second = self.second_opinion
        ranked, typical = self._rank(query, candidates, second.most_matches if second else MOST_MATCHES)
        if second and not second.understands(query, ranked, self.clean):
            second, (ranked, typical) = None, self._rank(query, candidates, MOST_MATCHES)
        typed = self._typed_again(candidates)
        ruled_out = self.corrections.ruled_out(query, typed, ranked)
        typed, ranked = ([match for match in found if match not in ruled_out] for found in (typed, ranked))
        if typed:
            return Verdict.typed_again(typed + ranked)
        if query.is_too_long:
            return Verdict(note=f"That is {len(query.raw):,} characters; a question can have {LONGEST_QUESTION:,}.")
        if not ranked:
            return Verdict()

        ranking = self.aligner.rerank(query, ranked)
        verified = self.verifier.verify(query, second.reorder(query, ranking, self.clean) if second else ranking)
        matches = [comparison.match for comparison in verified.ranking]
        evidence = confidence.evidence(query, verified, typical, self.index.base.groups)
        if second:
            evidence |= second.evidence(query, verified, self.clean)
        if self.corrections.bearing(query, matches[0]):
            verified.doubts.setdefault(matches[0].answer.id, "marked")
        runner_up = self.corrections.is_runner_up(matches[0], ruled_out)
        return Verdict(matches, verified.doubts, evidence, runner_up=runner_up)

    def _typed_again(self, candidates: Candidates) -> list[Match]:
        if not candidates.typed_again:
            return []
        answers = self.stored.answers_by_id(found.answer for found in candidates.typed_again)
        return [Match(answers[found.answer], found.position) for found in candidates.typed_again]

    def decide(self, verdicts: Iterable[Verdict]) -> list[Reply]:
        return [decide(verdict, self.settings.caution, self.stored) for verdict in verdicts]
