"""Fit the confidence weights, and check them on each data set left out of the fit in turn.

The sample spans encoders and bot sizes. A smaller bot keeps some of a set's answers; questions about the others are
then out of scope.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from common import (
    HELP_CENTRES,
    MINILM,
    NEAR_MISSES,
    OTHER_HELP_CENTRES,
    OTHER_LANGUAGES,
    OUT_OF_SCOPE,
    SUITE,
    answers_of,
    cases,
    header,
    parser,
    row,
)
from scipy.optimize import minimize
from scipy.special import expit

from chatbot.answering import confidence
from chatbot.answering.confidence import BY_PASSAGE, BY_QUESTION, FIRST_OPINION, SECOND_OPINION, Evidence, Facts
from chatbot.answering.pipeline import Pipeline
from chatbot.encoders import load_encoder
from chatbot.evaluation.scoring import Case, right_at
from chatbot.knowledge.settings import CAUTION, BotSettings

ENGLISH = (*SUITE, *NEAR_MISSES, *HELP_CENTRES)
LARGE = ("banking77-full", "clinc150-full")
SETS = (*ENGLISH, *LARGE, *OTHER_LANGUAGES, *OTHER_HELP_CENTRES)
SHARING_QUESTIONS = ("banking77", "clinc150", "stackfaq", "mqp")  # Such sets are left out together.
SMALL_BOTS = (1, 2, 5, 5, 5, 15, 40)
PENALTY = 10
# Each weight is held to its sensible sign, so that it behaves on bots unlike these.
FOR = {
    "score", "root margin", "similarity", "lead", "meaning", "spelling", "support", "passage similarity",
    "words in sentence", "words in answer", "entails", "entailed", "both entail", "judged cosine", FIRST_OPINION,
    "second fit", "second lead", "second closest", "second phrasings", "asked entails", "stored entails",
}  # fmt: skip
AGAINST = {
    "unrepeated", "missed", "most missed", "unechoed", "seeks another kind", "heaviest missing", "contradicts",
    "negation", "opposite", "direction", "swap", "subject", "asked contradicts", "stored contradicts",
}  # fmt: skip
BINS = (0, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9, 1)
WHOLE = "whole"


class Trial(NamedTuple):
    shape: str
    stored: list[Case]
    asked: list[Case]


@dataclass
class Sample:
    """One question. It has no evidence if it was typed as stored, or had no candidate."""

    set: str
    encoder: str
    shape: str
    in_scope: bool
    right: bool
    vetoed: bool
    evidence: Evidence | None
    chance: float  # With its set left out of the fit.

    @property
    def family(self) -> str:
        return next(filter(self.set.startswith, SHARING_QUESTIONS), self.set)


def trials(data: Path, name: str, most: int, random: Random) -> Iterator[Trial]:
    """The whole set, then small bots with a third of their questions out of scope."""
    stored, tests = cases(data, name, "db"), cases(data, name, "test")

    def some(pool: Sequence[Case], count: int) -> list[Case]:
        return random.sample(pool, min(count, len(pool)))

    def only(answers: set[str], pool: Sequence[Case]) -> list[Case]:
        return [case for case in pool if case.answer in answers]

    yield Trial(WHOLE, stored, some(tests, most))
    answers = sorted({case.answer for case in tests if case.answer})
    if all(case.answer for case in tests):
        kept = set(random.sample(answers, len(answers) * 3 // 4))
        asked = [case if case.answer in kept else case._replace(answer="") for case in some(tests, most)]
        yield Trial("a quarter unknown", only(kept, stored), asked)
    for size in (size for size in SMALL_BOTS if 2 * size < len(answers)):
        kept = set(random.sample(answers, size))
        inside = some(only(kept, tests), most // 20)
        outside = some([case._replace(answer="") for case in tests if case.answer not in kept], len(inside) // 2)
        yield Trial(f"{size} answers", only(kept, stored), inside + outside)


def collect(data: Path, encoder_name: str, sets: Sequence[str], most: int, second_opinion=None) -> list[Sample]:
    encoder, samples = load_encoder(encoder_name), []
    title = SECOND_OPINION if second_opinion else Path(encoder_name).name
    for name in sets:
        index = None
        for shape, stored, asked in trials(data, name, most, Random(name + encoder_name)):
            pipeline = Pipeline.over(answers_of(stored), encoder, BotSettings(), index)
            pipeline.second_opinion, index = second_opinion, index or pipeline.index
            for case, verdict in zip(asked, pipeline.verdicts([case.question for case in asked]), strict=True):
                right = bool(verdict.matches) and verdict.matches[0].answer.text == case.answer
                vetoed = bool(verdict.matches) and verdict.is_vetoed
                facts = (name, title, shape, bool(case.answer), right, vetoed, verdict.evidence)
                samples.append(Sample(*facts, chance=float(verdict.exact)))
    return samples


class Regression:
    """A logistic one. Each set counts by the root of its size, so that the small ones have a say."""

    def __init__(self, samples: Sequence[Sample], facts: Sequence[Facts]) -> None:
        self.names = list(dict.fromkeys(name for known in facts for name in known))
        self.features = np.array([[known.get(name, 0) for name in self.names] for known in facts], float)
        self.right = np.array([sample.right for sample in samples])
        self.family = np.array([sample.family for sample in samples])
        self.usable = np.array([not sample.vetoed for sample in samples])
        _, places, sizes = np.unique([sample.set for sample in samples], return_inverse=True, return_counts=True)
        self.weight = (sizes.mean() / sizes[places]) ** 0.5

    def _bounds(self, name: str) -> tuple[float | None, float | None]:
        return 0 if name in FOR else None, 0 if name in AGAINST else None

    def fit(self, rows: np.ndarray) -> np.ndarray:
        rows = rows & self.usable
        features, right, weight = self.features[rows], self.right[rows], self.weight[rows]
        mean = features.mean(axis=0) * (np.array(self.names) != "constant")
        scale = np.maximum(features.std(axis=0), 0.1)
        scaled = (features - mean) / scale

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = scaled @ weights
            value = weight @ (np.logaddexp(0, odds) - right * odds) + PENALTY * weights @ weights
            return value, scaled.T @ (weight * (expit(odds) - right)) + 2 * PENALTY * weights

        found = minimize(loss, np.zeros(len(self.names)), jac=True, bounds=list(map(self._bounds, self.names)))
        weights = found.x / scale
        weights[self.names.index("constant")] -= weights @ mean
        return weights

    def weights(self) -> Facts:
        return dict(zip(self.names, self.fit(self.usable).round(4).tolist(), strict=True))

    def left_out_odds(self) -> np.ndarray:
        odds = np.zeros(len(self.right))
        for family in np.unique(self.family):
            out = self.family == family
            odds[out] = self.features[out] @ self.fit(~out)
        return odds


def fit(samples: Sequence[Sample]) -> dict[str, Facts]:
    """Return the weights, and give each sample its chance."""
    weights, odds = {}, {}
    for kind in (BY_QUESTION, BY_PASSAGE):
        own = [sample for sample in samples if sample.evidence and sample.evidence.kind == kind]
        regression = Regression(own, [sample.evidence.facts for sample in own])
        # A second opinion picks other winners, so those samples take the odds of the first without shaping them.
        regression.usable &= np.array([not sample.evidence.second_opinion for sample in own])
        weights[kind] = regression.weights()
        odds |= dict(zip(map(id, own), regression.left_out_odds(), strict=True))
    if own := [sample for sample in samples if sample.evidence and sample.evidence.second_opinion]:
        facts = [{"constant": 1.0, FIRST_OPINION: odds[id(s)], **s.evidence.second_opinion} for s in own]
        regression = Regression(own, facts)
        weights[SECOND_OPINION] = regression.weights()
        odds |= dict(zip(map(id, own), regression.left_out_odds(), strict=True))
    for sample in samples:
        if sample.evidence:
            sample.chance = expit(odds[id(sample)]) * (confidence.VETOED if sample.vetoed else 1)
    return weights


def reliability(samples: Sequence[Sample]) -> None:
    header("Share right at confidence", *(f"{low}–{high}" for low, high in pairwise(BINS)))
    samples = [sample for sample in samples if sample.evidence and not sample.vetoed]
    groups: dict[str, list[Sample]] = {"all": samples}
    for title in (lambda s: s.encoder, lambda s: s.shape, lambda s: f"by {s.evidence.kind}"):
        for sample in samples:
            groups.setdefault(title(sample), []).append(sample)
    for name, members in groups.items():
        right = np.array([sample.right for sample in members])
        places = np.digitize([sample.chance for sample in members], BINS[1:-1])
        row(name, *(f"{right[places == at].mean():.2f}" if at in places else "" for at in range(len(BINS) - 1)))


def left_out(samples: Sequence[Sample], encoder: str) -> None:
    header(f"Left out: {encoder}", "Top-1", "Right at 90", "Answered right", "Precision", "Out of scope answered")
    by_set, figures = dict[str, list[Sample]](), dict[str, list[float]]()
    for sample in samples:
        if (sample.encoder, sample.shape) == (encoder, WHOLE):
            by_set.setdefault(sample.set, []).append(sample)
    for name, own in by_set.items():
        right, inside, chance = (np.array([getattr(s, key) for s in own]) for key in ("right", "in_scope", "chance"))
        stated = chance >= CAUTION["normal"]
        shares = (
            right[inside].mean(),
            right_at(0.9, chance, right, inside.sum()),
            (stated & right)[inside].mean(),
            right[stated].mean() if stated.any() else np.nan,
            np.nan if inside.all() else stated[~inside].mean(),
        )
        figures[name] = [100 * float(share) for share in shares]
        row(name, *figures[name])
    for title, names in (("English suite", SUITE), ("Its sets with out of scope", OUT_OF_SCOPE), ("Help centres", HELP_CENTRES)):
        row(title, *np.mean([figures[name] for name in names], axis=0).tolist())


def main() -> None:
    from chatbot.answering.verify.second_opinion import SecondOpinion

    arguments = parser(__doc__)
    arguments.add_argument("--encoders", nargs="+", default=["skipthought", "sgns", MINILM])
    arguments.add_argument("--asked", type=int, default=1000, help="most questions from each set")
    arguments.add_argument("--asked-twice", type=int, default=200, help="the same, with the second opinion")
    arguments.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = arguments.parse_args()
    first, *others = options.encoders
    samples = collect(options.data, first, SETS, options.asked)
    for name in others:
        samples += collect(options.data, name, [s for s in SETS if s not in LARGE], options.asked // 3)
    samples += collect(options.data, first, ENGLISH, options.asked_twice, SecondOpinion())
    weights = fit(samples)
    reliability(samples)
    for title in (Path(first).name, SECOND_OPINION):
        left_out(samples, title)
    if options.write:
        confidence.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
