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
        self._aligner = Aligner(encoder, index)
        self.reading = lru_cache(maxsize=4096)(lambda text: Reading(self.clean(text[:LONGEST_QUESTION])))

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
            texts = [spelling.mend(self.clean(q), self.index) if len(q) <= LONGEST_QUESTION else "" for q in batch]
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
                    yield self._judge(text, pool, vectors[at], sketches[at], exact)
                elif len(batch[at]) > LONGEST_QUESTION:
                    yield Verdict(
                        note=f"That is {len(batch[at]):,} characters; a question can have {LONGEST_QUESTION:,}."
                    )
                else:
                    yield Verdict()

    def _judge(self, text: str, pool: Pool, vector: np.ndarray, sketch: np.ndarray, exact: list[list[int]]) -> Verdict:
        foreign = self.index.foreignness
        if not text.isascii() or not vector.any():
            foreign = max(foreign, language.foreignness(self.encoder, [text]))
        weight = language.lexical_weight(self.encoder, foreign)
        matches, typical = rank(pool, vector, sketch, weight) if text else ([], 0.0)
        matches = [Match(1, 1, 1, 1, 1, 0, 0, 1, row[ANSWER], row[POSITION]) for row in exact] + matches
        answers = self.store.answers_by_id({match.answer for match in matches})
        if ruled_out := self.settings.wrong.get(text):
            matches = [match for match in matches if match.answer not in ruled_out]
        if exact and matches and matches[0].answer in [row[ANSWER] for row in exact]:
            distinct = {answers[match.answer].text: match for match in reversed(matches)}
            return Verdict([m for m in matches if distinct[answers[m.answer].text] is m][:5], answers, exact=True)
        if not matches:
            return Verdict()
        setting = Setting(typical, self.index.answers, weight, foreign)
        return weigh(Reading(text), matches, answers, setting, self._aligner, self.reading)

    def reply(self, verdict: Verdict) -> Reply:
        candidates = [
            Candidate(
                answer.phrasings[match.position],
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
        chance = 1.0 if verdict.exact else confidence.confidence(verdict.evidence, doubted=bool(best.guard))
        if chance >= caution and not best.guard:
            return self.stated(verdict.answers[best.id], best.question, chance, candidates)
        return Reply("suggest" if chance >= SUGGEST_FROM else "decline", confidence=chance, candidates=candidates)

    def stated(
        self, answer: Answer, question: str, chance: float = 1.0, candidates: list[Candidate] | None = None
    ) -> Reply:
        """A reply that gives this answer."""
        file = answer.source and self.store.value("SELECT path FROM sources WHERE id = ?", answer.source)
        details = answer.details
        source = Source(file or None, answer.place or None, details.link or None)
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
