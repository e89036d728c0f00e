"""`chatbot train skipthought`. With no corpus named, it trains on data/corpus.txt and writes models/skipthought."""

import sys
from pathlib import Path

from chatbot.cli import main
from chatbot.cli.training import with_defaults

if __name__ == "__main__":
    main(with_defaults("skipthought", sys.argv[1:], Path(__file__).parent / "skipthought"))
