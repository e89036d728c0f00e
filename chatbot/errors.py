"""The exceptions that users are meant to see."""

from importlib.util import find_spec

EXTRAS = {
    "train": ("torch", "numba", "scipy"),
    "pretrained": ("sentence_transformers",),
    "serve": ("fastapi", "uvicorn"),
}


class ChatbotError(Exception):
    """Bad input or a refused operation. The message names the file, place and cause."""


class SecondOpinionError(ChatbotError):
    """The second opinion's models cannot be fetched or loaded."""


def first_line(error: Exception) -> str:
    """Of a library's message, which may run to a page."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def warn(message: str) -> None:
    """Tell of a fault that was worked around. Unless the program has set up logging, it goes to standard error."""
    import logging

    logging.getLogger("chatbot").warning(message)


def require(extra: str, purpose: str, modules: tuple[str, ...] = ()) -> None:
    """Raise, with the line that installs it, unless the extra is installed; or those of its `modules` that are used."""
    if not all(find_spec(module) for module in modules or EXTRAS[extra]):
        raise ChatbotError(
            f"{purpose} needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\""
        )
