"""`chatbot train sgns`. With no corpus named, it trains on data/corpus.txt and writes models/sgns."""

import sys
from pathlib import Path

from chatbot.cli import main
from chatbot.cli.training import with_defaults

if __name__ == "__main__":
    main(with_defaults("sgns", sys.argv[1:], Path(__file__).parent / "sgns"))
