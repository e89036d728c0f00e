"""Find the stored answer that an agent's reply gives."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from chatbot.answering.pipeline import Pipeline
from chatbot.answering.verdict import Verdict
from chatbot.encoders import Encoder
from chatbot.knowledge.entry import Answer
from chatbot.knowledge.settings import BotSettings
from chatbot.learning.replies import courtesies_in, substance
from chatbot.text.markup import readable
from chatbot.text.normalize import words

# The share of the stored answer that the reply must have, and of the reply that the stored answer must have.
FOUND, RELEVANT = 0.7, 0.3
PARAPHRASE = 0.72
LEAD = 0.02  # Over the next best answer.
COMPARED_CHARACTERS = 1500
CONTRADICTIONS = ("negation", "opposite", "swap", "name", "look-alike")


class Given(NamedTuple):
    answer: int
    verbatim: bool  # Or nearly.


def _key(text: str) -> str:
    return " ".join(words(text))


def _given(finder: Pipeline, reply: str, verdict: Verdict) -> Given | None:
    said, scored = finder.wording(reply), list[tuple[float, Given]]()
    for match in verdict.matches:
        stored = finder.wording(match.phrasing)
        found, relevant = stored.share_in([said]), said.share_in([stored])
        other_figures = said.codes - stored.codes and stored.codes - said.codes  # "It costs $7" for "It costs $5".
        if other_figures or verdict.doubts.get(match.answer.id) in CONTRADICTIONS:
            continue
        if (found >= FOUND and relevant >= RELEVANT) or match.similarity >= PARAPHRASE:
            given = Given(match.answer.id, verbatim=found >= FOUND or match.spelling >= FOUND)
            scored.append((found + relevant + match.spelling, given))
    if not scored:
        return None
    (best_score, best), *others = sorted(scored, reverse=True)
    return best if all(best_score - score > LEAD for score, _ in others) else None


class KnownAnswers:
    def __init__(self, answers: Mapping[int, Answer], encoder: Encoder) -> None:
        self.encoder = encoder
        self.by_key: dict[str, int] = {}
        for number, answer in answers.items():
            if not answer.details.context_only:
                text = readable(answer.text)
                for key in filter(None, (_key(text), _key(substance(text)))):
                    self.by_key.setdefault(key, number)

    def _finder(self) -> Pipeline:
        """It has the answers' texts for its questions."""
        forms: dict[int, list[str]] = {}
        for key, number in self.by_key.items():
            forms.setdefault(number, []).append(key[:COMPARED_CHARACTERS])
        texts = [Answer(number, str(number), keys) for number, keys in forms.items()]
        return Pipeline.over(texts, self.encoder, BotSettings())

    def given_in(self, replies: Sequence[str]) -> dict[str, Given]:
        """For each reply that gives one of them."""
        matched, unsure = dict[str, Given](), dict[str, list[str]]()
        for reply in replies if self.by_key else ():
            core = _key(substance(reply))
            # An answer may itself be a courtesy, and then nothing is left of the reply.
            keys = [_key(reply), core] if core else map(_key, [reply, *courtesies_in(reply)])
            if number := next(filter(None, map(self.by_key.get, keys)), None):
                matched[reply] = Given(number, verbatim=True)
            elif core:
                unsure.setdefault(core[:COMPARED_CHARACTERS], []).append(reply)
        if unsure:
            finder = self._finder()
            for (core, same), verdict in zip(unsure.items(), finder.verdicts(list(unsure)), strict=True):
                if given := _given(finder, core, verdict):
                    matched |= dict.fromkeys(same, given)
        return matched
