"""How often each system is right on the English suite, ours through `chatbot load` and `chatbot ask`."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from common import MINILM, OTHER_LANGUAGES, OUT_OF_SCOPE, SUITE, cases, header, parser, row, run

from chatbot.encoders import SHIPPED, model_folder
from chatbot.encoders.folder import read_model
from chatbot.evaluation.scoring import right_at
from chatbot.text.normalize import squeeze

# For each question: the first candidate's answer, the confidence, and whether it is stated as the answer.
Replies = tuple[list[str | None], np.ndarray, np.ndarray | None]


def nearest(similarities: Callable[[list[str], list[str]], np.ndarray]) -> Callable[[Path, str], Replies]:
    def system(data: Path, name: str) -> Replies:
        stored = cases(data, name, "db")
        scores = similarities([case.question for case in cases(data, name, "test")], [case.question for case in stored])
        return [stored[at].answer for at in scores.argmax(axis=1)], scores.max(axis=1), None

    return system


def bm25(asked: list[str], stored: list[str]) -> np.ndarray:
    import bm25s
    import Stemmer

    options = {"stemmer": Stemmer.Stemmer("english"), "stopwords": None, "return_ids": False, "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(stored, **options), show_progress=False)
    return np.array(
        [index.get_scores(words) if words else np.zeros(len(stored)) for words in bm25s.tokenize(asked, **options)]
    )


def tfidf(asked: list[str], stored: list[str]) -> np.ndarray:
    from sklearn.feature_extraction.text import TfidfVectorizer

    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), sublinear_tf=True).fit(stored)
    return (grams.transform(asked) @ grams.transform(stored).T).toarray()


@cache
def embedded(peer: str, texts: tuple[str, ...]) -> np.ndarray:
    if peer == "wordllama":
        import wordllama

        model = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True)
        return np.nan_to_num(model.embed([text.lower() for text in texts], norm=True))
    return transformer().encode(list(texts), batch_size=128, normalize_embeddings=True)


@cache
def transformer():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM)


def cosines(peer: str) -> Callable[[list[str], list[str]], np.ndarray]:
    return lambda asked, stored: embedded(peer, tuple(asked)) @ embedded(peer, tuple(stored)).T


def chatbot(encoder: object, second_opinion: bool = False) -> Callable[[Path, str], Replies]:
    def system(data: Path, name: str) -> Replies:
        with tempfile.TemporaryDirectory() as bot:
            run("load", data / "qa" / name / "db.csv", "--bot", bot, "--encoder", encoder)
            if second_opinion:
                run("config", "second-opinion", "on", "--bot", bot)
            lines = "\n".join(squeeze(case.question) for case in cases(data, name, "test"))
            replies = list(map(json.loads, run("ask", "--json", "--bot", bot, feed=lines).rstrip("\n").split("\n")))
        firsts = [reply["candidates"][0]["answer"] if reply["candidates"] else None for reply in replies]
        return firsts, np.array([r["confidence"] for r in replies]), np.array([r["kind"] == "answer" for r in replies])

    return system


def untrained(name: str, folder: Path) -> Path:
    """The shipped encoder with each table and matrix drawn at random, at its own scale."""
    model, random = read_model(model_folder(name)), np.random.default_rng(0)
    floats = {key: model.floats(key) for key in model.arrays if not key.endswith("_scale")}
    arrays = {key: random.normal(0, a.std(), a.shape).astype("f") if a.ndim == 2 else a for key, a in floats.items()}
    replace(model, arrays=arrays).write(folder / name)
    return folder / name


def figures(data: Path, name: str, replies: Replies) -> tuple[float, ...]:
    """Top-1, right at 90, in-scope questions answered right, and out-of-scope ones answered."""
    (firsts, confidence, stated), tests = replies, cases(data, name, "test")
    inside = np.array([bool(case.answer) for case in tests])
    right = np.array([first == case.answer.strip() for first, case in zip(firsts, tests, strict=True)]) & inside
    answered = (
        (np.nan, np.nan)
        if stated is None or inside.all()
        else ((stated & right)[inside].mean(), stated[~inside].mean())
    )
    return tuple(
        100 * float(share)
        for share in (right[inside].mean(), right_at(0.9, confidence, right, inside.sum()), *answered)
    )


def main() -> None:
    arguments = parser(__doc__)
    peers = {
        "bm25s": nearest(bm25),
        "wordllama": nearest(cosines("wordllama")),
        "minilm": nearest(cosines("minilm")),
        "tfidf": nearest(tfidf),
    }
    default = ["bm25s", "wordllama", "minilm", *(f"untrained-{name}" for name in SHIPPED), *SHIPPED]
    arguments.add_argument(
        "systems", nargs="*", default=default, help=f"{', '.join(peers)}, untrained-NAME or an encoder"
    )
    arguments.add_argument("--sets", nargs="+", default=SUITE, help=f"such as {' '.join(OTHER_LANGUAGES)}")
    arguments.add_argument("--second-opinion", action="store_true", help="turn it on for our bots")
    options = arguments.parse_args()
    header("", "Top-1", "Right at 90", "Answered right", "Out of scope answered", *options.sets)
    with tempfile.TemporaryDirectory() as folder:
        for title in options.systems:
            encoder = untrained(title.partition("-")[2], Path(folder)) if title.startswith("untrained-") else title
            system = peers.get(title) or chatbot(encoder, options.second_opinion)
            found = {name: figures(options.data, name, system(options.data, name)) for name in options.sets}
            scoped = [found[name][2:] for name in found if name in OUT_OF_SCOPE]
            means = np.mean([values[:2] for values in found.values()], axis=0)
            row(
                Path(title).name,
                *means,
                *(np.mean(scoped, axis=0) if scoped else ("", "")),
                *(values[0] for values in found.values()),
            )


if __name__ == "__main__":
    main()
