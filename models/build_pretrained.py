"""Rebuild the shipped models, and refit the confidence on them. pretrained/README.md lists the text that it needs."""

import argparse
import subprocess
import sys
from pathlib import Path

from chatbot import ChatbotError
from chatbot.errors import require

MODELS = Path(__file__).parent
BENCHMARKS = MODELS.parent / "benchmarks"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="the folder with the training text")
    parser.add_argument("--data", type=Path, help="the benchmarks' DATA folder (default: the one that holds TEXT)")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet 3's database")
    parser.add_argument("--recipe", choices=("cpu", "gpu", "trial"), default="cpu")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--work", type=Path, help="where the stages stay (default: models/stages-RECIPE)")
    parser.add_argument("--out", type=Path, help="default: models/pretrained, or for a trial, a folder in --work")
    options = parser.parse_args()
    work = options.work or MODELS / f"stages-{options.recipe}"
    home = work if options.recipe == "trial" else MODELS  # A trial must not replace the shipped models.
    out = options.out or home / "pretrained"
    data = options.data or options.text.resolve().parent
    ships = out.resolve() == (MODELS / "pretrained").resolve()
    # Checked first: stages that were taught the benchmarks' questions would be reused by the next run.
    if ships and not (data / "qa").is_dir():
        raise ChatbotError(f"{data}: has no qa/, whose questions must be kept out of training; name it with --data")

    require("train", "Training")
    from chatbot.training.recipe.sources import Sources
    from chatbot.training.recipe.stages import RECIPES, Build

    sources = Sources(options.text, tests=[data / "qa", BENCHMARKS / "sets", MODELS.parent / "tests" / "fixtures"])
    Build(sources, options.wordnet, work, RECIPES[options.recipe], options.device).write(out)
    if ships:
        sys.exit(subprocess.run([sys.executable, BENCHMARKS / "confidence.py", data, "--write"]).returncode)


if __name__ == "__main__":
    try:
        main()
    except ChatbotError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on.")
