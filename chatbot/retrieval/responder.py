"""From a question to a reply, on one state of a bot."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from chatbot.encoders import Encoder
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.settings import BotSettings
from chatbot.knowledge.store import Store
from chatbot.retrieval import confidence, language, lexical, spelling
from chatbot.retrieval.alignment import Aligner
from chatbot.retrieval.cleaning import Cleaner
from chatbot.retrieval.confidence import Setting
from chatbot.retrieval.corrections import Asked, Corrections
from chatbot.retrieval.index import Index, Pool
from chatbot.retrieval.ranking import Match, rank
from chatbot.retrieval.reading import Reading
from chatbot.retrieval.reply import Candidate, Reply, Source
from chatbot.retrieval.segment import ANSWER, LONGEST_QUESTION, POSITION, digests
from chatbot.retrieval.weighing import Verdict, weigh
from chatbot.text.normalize import exact_key, printable

NEAREST, LEXICAL_HITS = 48, 16
BATCH = 256
SUGGEST_FROM = 0.15


class Responder:
    """Use it inside the `store.reading()` or `store.writing()` that its index belongs to."""

    def __init__(self, store: Store, encoder: Encoder, index: Index) -> None:
        self.store, self.encoder, self.index = store, encoder, index
        self.settings = BotSettings.read(store)
        self.clean = Cleaner(self.settings.synonyms)
        self._corrections = Corrections(self.settings.wrong, self._read)
        self._aligner = Aligner(encoder, index)
        self.reading = lru_cache(maxsize=4096)(lambda text: Reading(self.clean(text[:LONGEST_QUESTION])))

    def understood(self, question: str) -> str:
        if len(question) > LONGEST_QUESTION:
            return ""
        return spelling.mend(self.clean(question), self.index, self.clean.usual)

    def _read(self, questions: Sequence[str]) -> list[Asked]:
        texts = list(map(self.understood, questions))
        sketches = lexical.sketches(texts, self.index.base.arrays["weights"])
        return list(map(Asked, map(exact_key, questions), texts, self.encoder.encode(texts), sketches))

    def replies(self, questions: Sequence[str], topic: str | None = None) -> list[Reply]:
        return [self.reply(verdict) for verdict in self.verdicts(questions, topic)]

    def verdicts(
        self,
        questions: Sequence[str],
        topic: str | None = None,
        without: Sequence[tuple[int, Sequence[int]]] | None = None,
    ) -> Iterator[Verdict]:
        """`without` gives, for each question, an answer id and positions of phrasings to treat as not stored."""
        for start in range(0, len(questions), BATCH):
            batch = [printable(question) for question in questions[start : start + BATCH]]
            texts = [self.understood(question) for question in batch]
            keys, vectors = digests(map(exact_key, batch)), self.encoder.encode(texts)
            sketches = lexical.sketches(texts, self.index.base.arrays["weights"])
            nearest = [segment.nearest(vectors, NEAREST, topic) for segment in self.index.segments]
            for at, text in enumerate(texts):
                pool = self.index.pool(text, vectors[at], [rows[at] for rows in nearest], LEXICAL_HITS, topic)
                if without:
                    answer, positions = without[start + at]
                    kept = (pool.rows[:, ANSWER] != answer) | ~np.isin(pool.rows[:, POSITION], positions)
                    pool = Pool(*(part[kept] for part in pool))
                exact = [] if without else self.index.exact(keys[at], topic)
                if text or exact:
                    asked = Asked(exact_key(batch[at]), text, vectors[at], sketches[at])
                    yield self._judge(asked, pool, exact)
                elif len(batch[at]) > LONGEST_QUESTION:
                    yield Verdict(
                        note=f"That is {len(batch[at]):,} characters; a question can have {LONGEST_QUESTION:,}."
                    )
                else:
                    yield Verdict()

    def _judge(self, asked: Asked, pool: Pool, exact: list[list[int]]) -> Verdict:
        _, text, vector, sketch = asked
        foreign = self.index.foreignness
        if not text.isascii() or not vector.any():
            foreign = max(foreign, language.foreignness(self.encoder, [text]))
        weight = language.lexical_weight(self.encoder, foreign)
        matches, typical = rank(pool, vector, sketch, weight) if text else ([], 0.0)
        typed = [Match(1, 1, 1, 1, 1, 0, 0, 1, row[ANSWER], row[POSITION]) for row in exact]
        answers = self.store.answers_by_id({match.answer for match in typed + matches})
        wrong = self._corrections.ruled_out(asked, typed, matches, answers, weight)
        allowed = [match for match in typed + matches if answers[match.answer].text not in wrong]
        if not allowed:
            return Verdict()
        if allowed[0] in typed:
            distinct = {answers[match.answer].text: match for match in reversed(allowed)}
            return Verdict([m for m in allowed if distinct[answers[m.answer].text] is m][:5], answers, exact=True)
        setting = Setting(typical, self.index.answers, weight, foreign)
        verdict = weigh(Reading(text), allowed, answers, setting, self._aligner, self.reading)
        if wrong:
            best = verdict.matches[0]
            overruled = [match for match in typed + matches if match not in allowed]
            verdict.runner_up = not self._corrections.stands_by_itself(best, overruled, answers)
        return verdict

    def reply(self, verdict: Verdict) -> Reply:
        candidates = [
            Candidate(
                answer.shown_for(match.position),
                answer.text,
                round(match.score, 4),
                answer.id,
                verdict.guards.get(answer.id),
            )
            for match in verdict.matches
            for answer in [verdict.answers[match.answer]]
        ]
        if not candidates:
            return Reply("decline", note=verdict.note)
        best, caution = candidates[0], self.settings.caution
        doubted = bool(best.guard) or verdict.runner_up
        chance = 1.0 if verdict.exact else confidence.confidence(verdict.evidence, doubted)
        if chance >= caution and not doubted:
            return self.stated(verdict.answers[best.id], best.question, chance, candidates)
        return Reply("suggest" if chance >= SUGGEST_FROM else "decline", confidence=chance, candidates=candidates)

    def stated(
        self, answer: Answer, question: str, chance: float = 1.0, candidates: list[Candidate] | None = None
    ) -> Reply:
        """A reply that gives this answer."""
        file = self.store.source_path(answer.source)
        details = answer.details
        source = Source(file, answer.place or None, details.link or None)
        candidates = candidates or [Candidate(question, answer.text, 1.0, answer.id)]
        return Reply(
            "answer",
            answer.text,
            question,
            chance,
            candidates,
            answer.id,
            source,
            details.topic or None,
            details.follow_ups,
        )
