"""The one exception that users are meant to see."""

from importlib.util import find_spec

EXTRAS = {
    "train": ("torch", "numba", "scipy"),
    "pretrained": ("sentence_transformers",),
    "serve": ("fastapi", "uvicorn"),
}


class ChatbotError(Exception):
    """Bad input or a refused operation. The message names the file, place and cause."""


def warn(message: str) -> None:
    """Tell of a fault that was worked around. Unless the program has set up logging, it goes to standard error."""
    import logging

    logging.getLogger("chatbot").warning(message)


def require(extra: str, purpose: str) -> None:
    """Raise, with the line that installs it, unless the extra is installed."""
    if not all(find_spec(module) for module in EXTRAS[extra]):
        raise ChatbotError(
            f"{purpose} needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\""
        )
