"""Fit the confidence weights, and check them on each data set left out of the fit in turn.

The sample spans encoders and bot sizes. A smaller bot keeps some of a set's answers; questions about the others are
then out of scope.
"""

import json
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from common import MINILM, OTHER_LANGUAGES, OUT_OF_SCOPE, SUITE, answers_of, cases, header, parser, row
from scipy.optimize import minimize
from scipy.special import expit

from chatbot.answering import confidence
from chatbot.answering.pipeline import Pipeline
from chatbot.encoders import load_encoder
from chatbot.evaluation.scoring import right_at
from chatbot.knowledge.settings import CAUTION, BotSettings

SETS = (*SUITE, "banking77-full", "clinc150-full", *OTHER_LANGUAGES)
SMALL_BOTS = (1, 2, 5, 5, 5, 15, 40)
PENALTY = 30
FOR = {"score", "root margin", "similarity", "lead", "meaning", "spelling", "prose", "echoed"}
AGAINST = {"unrepeated", "missed", "unechoed", "seeks another kind"}
BINS = (0, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9, 1)


def bots(data: Path, name: str, asked: int, random: Random):
    """Yield (shape, stored, tests): the whole set, then small bots with a third of their questions out of scope."""
    stored, tests = cases(data, name, "db"), cases(data, name, "test")
    yield "whole", stored, random.sample(tests, min(asked, len(tests)))
    answers = sorted({case.answer for case in tests if case.answer})
    if all(case.answer for case in tests):
        kept = set(random.sample(answers, len(answers) * 3 // 4))
        relabelled = [
            case if case.answer in kept else case._replace(answer="")
            for case in random.sample(tests, min(asked, len(tests)))
        ]
        yield "a quarter unknown", [case for case in stored if case.answer in kept], relabelled
    for size in (size for size in SMALL_BOTS if 2 * size < len(answers)):
        kept = set(random.sample(answers, size))
        inside = [case for case in tests if case.answer in kept]
        inside = random.sample(inside, min(asked // 20, len(inside)))
        outside = [
            case._replace(answer="")
            for case in random.sample([c for c in tests if c.answer not in kept], len(inside) // 2)
        ]
        yield f"{size} answers", [case for case in stored if case.answer in kept], inside + outside


def collect(data: Path, encoder_name: str, asked: int) -> list[dict]:
    encoder, found = load_encoder(encoder_name), []
    for name in SETS:
        if "full" in name and encoder_name.startswith("sentence-"):
            continue  # Minutes of encoding, for little news.
        for shape, stored, tests in bots(data, name, asked, Random(name + encoder_name)):
            pipeline = Pipeline.over(answers_of(stored), encoder, BotSettings())
            for case, verdict in zip(tests, pipeline.verdicts([case.question for case in tests]), strict=True):
                if verdict.evidence:
                    right = verdict.matches[0].answer.text == case.answer
                    labels = {"set": name, "encoder": encoder_name, "shape": shape, "in_scope": bool(case.answer)}
                    found.append(
                        {
                            **labels,
                            "right": right,
                            "guarded": verdict.is_doubted,
                            "evidence": verdict.evidence,
                        }
                    )
    return found


def fit(names: list[str], features: np.ndarray, right: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Logistic regression, with each weight held to its sensible sign so that it behaves on bots unlike these."""
    mean, scale = features.mean(axis=0) * (np.array(names) != "constant"), np.maximum(features.std(axis=0), 0.1)
    scaled = (features - mean) / scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = scaled @ weights
        value = weight @ (np.logaddexp(0, logits) - right * logits) + PENALTY * weights @ weights
        return value, scaled.T @ (weight * (expit(logits) - right)) + 2 * PENALTY * weights

    bounds = [(0, None) if name in FOR else (None, 0) if name in AGAINST else (None, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / scale
    weights[names.index("constant")] -= weights @ mean
    return weights


def report(column: dict[str, np.ndarray], chance: np.ndarray) -> None:
    right, stated = column["right"], (chance >= CAUTION["normal"]) & ~column["guarded"]
    header("Share right at confidence", *(f"{low}–{high}" for low, high in pairwise(BINS)))
    places = np.digitize(chance, BINS[1:-1])
    groups = {"all": places >= 0} | {
        Path(v).name: column[key] == v for key in ("encoder", "shape") for v in dict.fromkeys(column[key])
    }
    for title, members in groups.items():
        row(title, *(f"{right[members & (places == at)].mean():.2f}" for at in range(len(BINS) - 1)))
    header("Left out, first encoder", "Right at 90", "Answered right", "Out of scope answered")
    figures = {}
    for name in SETS:
        own = (column["set"] == name) & (column["encoder"] == column["encoder"][0]) & (column["shape"] == "whole")
        inside, outside = own & column["in_scope"], own & ~column["in_scope"]
        answered = 100 * stated[outside].mean() if outside.any() else np.nan
        figures[name] = (
            100 * right_at(0.9, chance[own], right[own], inside.sum()),
            100 * (stated & right)[inside].mean(),
            answered,
        )
        row(name, *figures[name])
    row("Mean", np.mean([figures[n][0] for n in SUITE]), *np.mean([figures[n][1:] for n in OUT_OF_SCOPE], axis=0))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--encoders", nargs="+", default=["skipthought", "sgns", MINILM])
    arguments.add_argument("--asked", type=int, default=1000, help="most questions from each set")
    arguments.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = arguments.parse_args()
    sample = [item for name in options.encoders for item in collect(options.data, name, options.asked)]
    names = list(sample[0]["evidence"])
    features = np.array([list(item["evidence"].values()) for item in sample])
    column = {key: np.array([item[key] for item in sample]) for key in sample[0] if key != "evidence"}
    # Each set counts about the same, whatever its size.
    _, places, sizes = np.unique(column["set"], return_inverse=True, return_counts=True)
    weight, chance = (sizes.mean() / sizes[places]) ** 0.5, np.zeros(len(sample))
    # Sets from one source share their questions, so they are left out together.
    family = np.array(
        [name.partition("-")[0] if name.startswith(("banking", "clinc")) else name for name in column["set"]]
    )
    for name in np.unique(family):
        out = family == name
        chance[out] = expit(features[out] @ fit(names, features[~out], column["right"][~out], weight[~out]))
    report(column, chance * np.where(column["guarded"], confidence.DOUBTED, 1))
    if options.write:
        weights = dict(zip(names, fit(names, features, column["right"], weight).round(4).tolist(), strict=True))
        confidence.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
