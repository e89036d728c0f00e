"""Answering beside sentence-transformers' MiniLM with Annoy, at 10,000 stored questions."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from annoy import AnnoyIndex
from common import COMMAND, MINILM, Timer, cases, header, latencies, measured, parser, row, run, titles, write_cases
from sentence_transformers import SentenceTransformer

from chatbot import Bot
from chatbot.encoders import SHIPPED, load_encoder

STORED, ASKED, ROUNDS = 10_000, 1000, 5
# The peer as a user would write it: the model from the local cache, and Annoy's default search.
PEER = f"""
import json, sys
from annoy import AnnoyIndex
from sentence_transformers import SentenceTransformer
model, index = SentenceTransformer({MINILM!r}, local_files_only=True), AnnoyIndex(384, "angular")
index.load(sys.argv[1])
for question in sys.stdin:
    print(index.get_nns_by_vector(model.encode(question), 5))
"""


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--second-opinion", action="store_true", help="turn it on for our bots")
    options = arguments.parse_args()
    data = options.data
    stored = [case.question for case in cases(data, "quora", "db")] + titles(data, STORED - 5000)
    asked = [case.question for case in cases(data, "quora", "test")][:: 3000 // ASKED]
    with tempfile.TemporaryDirectory() as folder:
        work, model, index = Path(folder), SentenceTransformer(MINILM), AnnoyIndex(384, "angular")
        file = write_cases(work / "faq.csv", [(question, f"A{at}") for at, question in enumerate(stored)])
        (work / "one.txt").write_text(asked[0], encoding="utf-8")
        (work / "many.txt").write_text("\n".join(asked[:200]), encoding="utf-8")
        with Timer() as timer:
            vectors = model.encode(stored, batch_size=64)
        for at, vector in enumerate(vectors):
            index.add_item(at, vector)
        index.build(16)
        index.save(str(work / "peer.ann"))
        bulk, commands = {"MiniLM": STORED / timer.seconds}, {"MiniLM": [sys.executable, "-c", PEER, work / "peer.ann"]}
        ask: dict[str, Callable] = {"MiniLM": lambda question: index.get_nns_by_vector(model.encode(question), 5)}
        for name in SHIPPED:
            run("load", file, "--bot", work / name, "--encoder", name)
            if options.second_opinion:
                run("config", "second-opinion", "on", "--bot", work / name)
            encoder = load_encoder(name)
            with Timer() as timer:
                encoder.encode(stored)
            bulk[name], commands[name] = STORED / timer.seconds, [*COMMAND, "ask", "--bot", work / name]
            ask[name] = Bot.open(work / name).ask
            ask[name]("")
        # In turns, so that a change in the machine's speed touches all alike. No question is asked twice.
        times, cold = {name: [] for name in ask}, {name: [] for name in ask}
        for turn in range(ROUNDS):
            for name in ask:
                cold[name].append(1000 * measured(commands[name], work / "one.txt")[0])
                times[name] += latencies(ask[name], asked[turn::ROUNDS])
        figures = {
            "Cold process to first reply, ms": {name: np.median(values) for name, values in cold.items()},
            "One reply, median, ms": {name: np.median(values) for name, values in times.items()},
            "One reply, 99th percentile, ms": {name: np.percentile(values, 99) for name, values in times.items()},
            "Encoding in bulk, µs a question": {name: 1e6 / rate for name, rate in bulk.items()},
            "Peak memory while answering, MB": {name: measured(commands[name], work / "many.txt")[1] for name in ask},
        }
    header("", "MiniLM with Annoy", *(title for name in SHIPPED for title in (name, "ratio")))
    for title, values in figures.items():
        row(
            title,
            values["MiniLM"],
            *(cell for name in SHIPPED for cell in (values[name], f"{values['MiniLM'] / values[name]:.1f}x")),
        )


if __name__ == "__main__":
    main()
