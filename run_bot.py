"""`chatbot chat`, from a checkout: `python run_bot.py [FILE...]`."""

import sys

if __name__ == "__main__":
    try:
        from chatbot.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error.name} is not installed. In this folder, run: pip install -e .")
    main(["chat", *sys.argv[1:]])
