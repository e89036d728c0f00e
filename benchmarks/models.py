"""Train every model on one text: a table of their quality, and one of their speed beside a peer.

With `brown`: the NPLM's perplexity on the Brown corpus beside an interpolated trigram's.
"""

import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from common import SUITE, Timer, answers_of, cases, header, parser, row
from gensim import corpora, models
from training import analogy, wikipedia, write_text

from chatbot.answering.pipeline import Pipeline
from chatbot.encoders import encoder_of
from chatbot.encoders.folder import Model
from chatbot.encoders.geometry import unit
from chatbot.encoders.word_vectors import WordVectors
from chatbot.evaluation.language_model import NextWord
from chatbot.evaluation.scoring import ranks
from chatbot.evaluation.similarity import evaluate_file, spearman
from chatbot.knowledge.settings import BotSettings
from chatbot.text.corpus import sentences
from chatbot.text.tokenizers import Words
from chatbot.training.data import cooccurrence, phrase_finding
from chatbot.training.data.running_text import write_token_file
from chatbot.training.loop.cluster import Cluster
from chatbot.training.models import glove, nplm
from chatbot.training.models.catalog import MODELS
from chatbot.training.run import train

GLOVE_EPOCHS = 10
OURS = {
    "sgns": ("sgns", {"epochs": 5}),
    "sgns --phrases": ("sgns", {"epochs": 5, "phrases": True}),
    "sgns --loss hierarchical": ("sgns", {"epochs": 5, "loss": "hierarchical"}),
    "cbow": ("cbow", {"epochs": 5}),
    "cbow --loss hierarchical": ("cbow", {"epochs": 5, "loss": "hierarchical"}),
    "glove": ("glove", {"epochs": GLOVE_EPOCHS}),
    "glove++": ("glove++", {"epochs": GLOVE_EPOCHS}),
    "lsa": ("lsa", {}),
    "lsa --matrix window": ("lsa", {"matrix": "window"}),
    "paragraph": ("paragraph", {"epochs": 10}),
    "paragraph --mode dm": ("paragraph", {"epochs": 10, "mode": "dm"}),
    "nplm": ("nplm", {"epochs": 1}),
    "skipthought": ("skipthought", {"epochs": 1}),
}
GENSIM = {"vector_size": 128, "window": 5, "sample": 1e-4, "min_count": 5, "workers": Cluster("cpu").threads}


def suite_top1(data: Path, model: Model) -> float:
    """On up to 500 in-scope questions of each set."""
    shares, encoder = [], encoder_of(model)
    for name in SUITE:
        tests = [case for case in cases(data, name, "test") if case.answer]
        tests = tests[:: -(-len(tests) // 500)]
        bot = Pipeline.over(answers_of(cases(data, name, "db")), encoder, BotSettings())
        shares.append(np.mean(ranks(tests, bot.replies([case.question for case in tests])) == 0))
    return 100 * float(np.mean(shares))


def word2vec(data: Path, text: Path, **options: float) -> tuple[float, float]:
    with Timer() as timer:
        vectors = models.Word2Vec(corpus_file=str(text), epochs=5, **GENSIM, **options).wv
    return timer.seconds, analogy(data, vectors.index_to_key, vectors.vectors)


def documents(text: Path) -> list[list[str]]:
    return [" ".join(lines).split() for filled, lines in groupby(sentences([text]), bool) if filled]


def sts(data: Path, encode) -> float:
    rows = [line.split("\t") for line in (data / "eval/stsb-test.tsv").read_text().splitlines()[1:]]
    one, other = (unit(np.array([encode(Words.split(cells[side])) for cells in rows])) for side in (0, 1))
    return 100 * spearman((one * other).sum(axis=1), [float(cells[2]) for cells in rows])


def doc2vec(data: Path, text: Path, dm: int) -> tuple[float, float]:
    (lines := text.with_name("documents.txt")).write_text("\n".join(map(" ".join, documents(text))), encoding="utf-8")
    with Timer() as timer:
        model = models.Doc2Vec(corpus_file=str(lines), dm=dm, epochs=10, alpha=0.05, **GENSIM)
    return timer.seconds, sts(data, model.infer_vector)


def lsi(data: Path, text: Path) -> tuple[float, float]:
    with Timer() as timer:
        dictionary = corpora.Dictionary(texts := documents(text))
        dictionary.filter_tokens([token for token, count in dictionary.cfs.items() if count < 5])
        bags = list(map(dictionary.doc2bow, texts))
        found = models.LsiModel(models.TfidfModel(bags)[bags], 128, dictionary).projection
    order = sorted(dictionary, key=lambda token: -dictionary.cfs[token])
    return timer.seconds, analogy(data, [dictionary[token] for token in order], (found.u * found.s**0.5)[order])


def plain_glove(data: Path, text: Path) -> tuple[float, float]:
    """Autograd and torch's Adagrad on sparse embeddings, with our own counting."""
    with Timer() as timer:
        path = text.with_name("tokens")
        words = write_token_file(sentences([text]), path, MODELS["glove"](words=True))
        cells = cooccurrence.count_pairs(np.fromfile(path, np.int32), len(words), 5).tocoo()
        rows, columns, counts = map(torch.tensor, (cells.row, cells.col + len(words), cells.data))
        table = torch.nn.Embedding(2 * len(words), 129, sparse=True)
        table.weight.data.uniform_(-0.5 / 128, 0.5 / 128)
        optimizer = torch.optim.Adagrad(table.parameters(), 0.05, initial_accumulator_value=1)
        for batch in (batch for _ in range(GLOVE_EPOCHS) for batch in torch.randperm(len(counts)).split(4096)):
            word, context = table(rows[batch]), table(columns[batch])
            error = (word[:, :-1] * context[:, :-1]).sum(dim=1) + word[:, -1] + context[:, -1] - counts[batch].log()
            optimizer.zero_grad()
            ((counts[batch] / glove.FULL_WEIGHT).clamp(max=1) ** 0.75 * error**2 / 2).sum().backward()
            optimizer.step()
    return timer.seconds, analogy(data, words.vocabulary, sum(table.weight.detach()[:, :-1].chunk(2)).numpy())


def time_phrases(text: Path) -> None:
    with Timer() as ours:
        write_token_file(sentences([text]), text.with_name("tokens"), MODELS["sgns"](phrases=True))
    with Timer() as theirs:
        lines = [line.split() for line in sentences([text])]
        for threshold in phrase_finding.THRESHOLDS:
            frozen = models.Phrases(lines, 5, threshold).freeze()
            lines = [frozen[line] for line in lines]
    row(
        "--phrases alone",
        ours.seconds,
        "gensim Phrases",
        theirs.seconds,
        f"{theirs.seconds / ours.seconds:.1f}x",
        "",
        "",
    )


def compare(data: Path, work: Path, size: int, wanted: list[str]) -> None:
    write_text(warm := work / "warm.txt", wikipedia(data), 5000)
    for model in ("sgns", "cbow", "glove"):  # Numba compiles once, on first use after an install.
        train(MODELS[model](words=True, epochs=1), [warm], work / "model", force=True)
    words = write_text(text := work / "text.txt", wikipedia(data), size)
    results = {}
    header(f"{words:,} words", "Seconds", "Analogy", "semantic", "syntactic", "MEN", "Rare words", "STS", "Suite top-1")
    for title in wanted or OURS:
        name, options = OURS[title]
        with Timer() as timer:
            model = train(MODELS[name](words=True, **options), [text], work / "model", force=True)
        vectors = WordVectors(model)
        files = ("questions-words.txt", "men.tsv", "rarewords.tsv", "stsb-test.tsv")
        scores = [100 * result.value for file in files for result in evaluate_file(vectors, data / "eval" / file)]
        analogy_score, *_, sts_score = scores
        results[title] = timer.seconds, sts_score if name == "paragraph" else analogy_score
        row(title, timer.seconds, *scores, suite_top1(data, model))
    peers = {
        "sgns --loss hierarchical": ("gensim", lambda: word2vec(data, text, sg=1, hs=1, negative=0, alpha=0.025)),
        "cbow": ("gensim", lambda: word2vec(data, text, alpha=0.05)),
        "cbow --loss hierarchical": ("gensim", lambda: word2vec(data, text, hs=1, negative=0, alpha=0.05)),
        "glove": ("plain torch", lambda: plain_glove(data, text)),
        "lsa": ("gensim LsiModel", lambda: lsi(data, text)),
        "paragraph": ("gensim Doc2Vec", lambda: doc2vec(data, text, 0)),
        "paragraph --mode dm": ("gensim Doc2Vec", lambda: doc2vec(data, text, 1)),
    }
    header(
        "From text to vectors", "Seconds", "Peer", "Its seconds", "Ratio", "Analogy, or STS for paragraph", "The peer's"
    )
    time_phrases(text)
    for title in (title for title in peers if title in results):
        seconds, quality = results[title]
        peer, run_peer = peers[title]
        their_seconds, their_quality = run_peer()
        row(title, seconds, peer, their_seconds, f"{their_seconds / seconds:.1f}x", quality, their_quality)


def trigram_chances(training: np.ndarray, validation: np.ndarray, test: np.ndarray, size: int) -> np.ndarray:
    """Bengio et al.'s baseline: four orders, mixed by EM with weights that depend on the context's frequency."""
    counts = Counter(
        gram
        for a, b, c in training[:, -3:].tolist()
        for gram in ((c,), (b, c), (a, b, c), ("after", b), ("after", a, b))
    )

    def orders(examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each order's chance of each example, and the bin of its context's frequency."""
        chances, contexts_seen = [], []
        for a, b, c in examples[:, -3:].tolist():
            unigram = counts[c,] / len(training)
            bigram = counts[b, c] / max(counts["after", b], 1)
            trigram = counts[a, b, c] / max(counts["after", a, b], 1)
            chances.append((1 / size, unigram, bigram, trigram))
            contexts_seen.append(counts["after", a, b])
        return np.array(chances), np.ceil(np.log1p(contexts_seen)).astype(int)

    known, bins = orders(validation)
    asked, asked_bins = orders(test)
    weights = np.full((20, 4), 0.25)
    for _ in range(30):
        shares = known * weights[bins]
        sums = np.full_like(weights, 1e-3)
        np.add.at(sums, bins, shares / shares.sum(axis=1, keepdims=True))
        weights = sums / sums.sum(axis=1, keepdims=True)
    return (asked * weights[asked_bins]).sum(axis=1)


def brown(data: Path, work: Path) -> None:
    """The paper's split: the first 68% trains, the next 17% tunes the trigram and the rest tests."""
    lines = [Words.split(line) for line in sentences(data.glob("text/brown*")) if line]
    counts = Counter(word for line in lines[: int(0.68 * len(lines))] for word in line)
    lines = [" ".join(word if counts[word] > 3 else "unk" for word in line) for line in lines]
    parts = (
        lines[: int(0.68 * len(lines))],
        lines[int(0.68 * len(lines)) : int(0.85 * len(lines))],
        lines[int(0.85 * len(lines)) :],
    )
    (work / "brown.txt").write_text("\n".join(parts[0]))
    with Timer() as timer:
        model = train(
            MODELS["nplm"](words=True, min_count=1, window=4, dim=64, hidden=100, epochs=3),
            [work / "brown.txt"],
            work / "brown",
        )
    predictor = NextWord(model)
    examples = [
        nplm.examples(np.array([t for ids in model.tokenizer.encode(part) for t in (*ids, -1)]), predictor.edge, 4)
        for part in parts
    ]
    neural = np.concatenate(
        [
            predictor.chances(rows[:, :-1])[np.arange(len(rows)), rows[:, -1]]
            for rows in np.array_split(examples[2], 400)
        ]
    )
    trigram = trigram_chances(*examples, predictor.edge + 1)
    header(f"Brown, {predictor.edge:,} words; trained in {timer.seconds:.0f} s", "Test perplexity")
    for title, chances in (("Interpolated trigram", trigram), ("nplm", neural), ("Their mean", (neural + trigram) / 2)):
        row(title, float(np.exp(-np.log(chances).mean())))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", default=["compare", "brown"])
    arguments.add_argument("--words", type=int, default=2_000_000)
    arguments.add_argument("--only", nargs="+", choices=OURS, default=[])
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "compare" in options.parts:
            compare(options.data, Path(folder), options.words, options.only)
        if "brown" in options.parts:
            brown(options.data, Path(folder))
