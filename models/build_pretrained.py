"""Rebuild both shipped encoders. pretrained/README.md lists the text that it needs."""

import argparse
import sys
from pathlib import Path

from chatbot import ChatbotError
from chatbot.errors import require

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="the folder with the training text")
    parser.add_argument("--recipe", choices=("cpu", "gpu", "trial"), default="cpu")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--work", type=Path, help="where the stages stay (default: models/stages-RECIPE)")
    parser.add_argument("--out", type=Path, help="default: models/pretrained, or for a trial, a folder in --work")
    options = parser.parse_args()
    work = options.work or Path(__file__).parent / f"stages-{options.recipe}"
    # A trial must not replace the shipped encoders.
    home = work if options.recipe == "trial" else Path(__file__).parent
    out = options.out or home / "pretrained"
    try:
        require("train", "Training")
        from chatbot.training.recipe.stages import RECIPES, build

        build(options.text, work, out, RECIPES[options.recipe], options.device)
    except ChatbotError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on.")
