"""Learn from a made-up log, then retrain; and time `learn` on logs of growing size.

The bot starts with one phrasing an answer. The log's questions are the full set's stored ones, and its agent gives
the answer with greetings, sign-offs and typos.
"""

import json
import tempfile
from pathlib import Path
from random import Random

from common import COMMAND, Timer, cases, header, measured, parser, row, run, titles

from chatbot.training.data.augmenting import misspell

OPENINGS = ("", "", "Hi! ", "Hello Maria, ", "Thanks for getting in touch. ", "Sure, ", "I had a look: ")
CLOSINGS = ("", "", " Hope that helps!", " Let me know if you need anything else.", " Have a nice day. ^JK")


def noisy(answer: str, random: Random) -> str:
    words = answer.replace("_", " ").split()
    if random.random() < 0.1 and len(words[at := random.randrange(len(words))]) > 4:
        words[at] = misspell(words[at], random)
    return f"{random.choice(OPENINGS)}{' '.join(words)}.{random.choice(CLOSINGS)}"


def write_log(path: Path, exchanges: list[tuple[str, str]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for question, reply in exchanges:
            turns = [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
            file.write(json.dumps({"messages": turns}) + "\n")
    return path


def accuracy(data: Path, work: Path, name: str, wrong: float) -> None:
    random, stored, bot = Random(0), cases(data, f"{name}-full", "db"), ("--bot", work / f"{name}-{wrong}")
    answers = sorted({case.answer for case in stored})
    exchanges = [
        (c.question, noisy(random.choice(answers) if random.random() < wrong else c.answer, random)) for c in stored
    ]
    test = data / "qa" / f"{name}-full" / "test.csv"
    run("load", data / "qa" / f"{name}-1" / "db.csv", *bot)
    scores, seconds = [json.loads(run("eval", test, "--json", *bot))], 0.0
    for step in (("learn", write_log(work / "log.jsonl", exchanges), "--accept"), ("retrain",)):
        with Timer() as timer:
            run(*step, *bot)
        seconds += timer.seconds
        scores.append(json.loads(run("eval", test, "--json", *bot)))
    outside = scores[-1]["out_of_scope_answered"]
    row(
        name,
        f"{wrong:.0%}",
        *(100 * score["top1"] for score in scores),
        "" if outside is None else 100 * outside,
        seconds,
    )


def scaling(data: Path, work: Path, most_turns: int) -> None:
    """Every question differs. A third of the replies are known answers, a third new, and a third only ask for more."""
    header("Turns", "Seconds", "Peak MB")
    random, answers = Random(0), sorted({case.answer for case in cases(data, "banking77-1", "db")})
    questions = titles(data, most_turns // 2 + 5000)
    for turns in (most_turns // 100, most_turns // 10, most_turns):
        replies = (
            noisy(
                random.choice([random.choice(answers), random.choice(questions[-5000:]).rstrip("?"), "Please DM us"]),
                random,
            )
            for _ in questions
        )
        log, bot = (
            write_log(work / "log.jsonl", list(zip(questions[: turns // 2], replies, strict=False))),
            work / f"size-{turns}",
        )
        run("load", data / "qa" / "banking77-1" / "db.csv", "--bot", bot)
        row(turns, *measured([*COMMAND, "learn", log, "--bot", bot]))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", default=["banking77", "clinc150", "wrong", "scaling"])
    arguments.add_argument("--turns", type=int, default=1_000_000)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        header(
            "Set", "Wrong replies", "Top-1 at first", "After learn", "After retrain", "Out of scope answered", "Seconds"
        )
        for part, name, wrong in (
            ("banking77", "banking77", 0),
            ("clinc150", "clinc150", 0),
            ("wrong", "banking77", 0.1),
        ):
            if part in options.parts:
                accuracy(options.data, Path(folder), name, wrong)
        if "scaling" in options.parts:
            scaling(options.data, Path(folder), options.turns)


if __name__ == "__main__":
    main()
