"""Mask personal details and secrets, and leave error codes, versions, dates and product names alone."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chatbot.text.privacy.passes import mask, masked_line
    from chatbot.text.privacy.speakers import Names

__all__ = ["PLACEHOLDER", "Names", "mask", "masked_line"]

PLACEHOLDER = re.compile(r"\[(?:name|email|phone|number|card|account|secret|address|date)\]")

# Imported on first use: answering needs only PLACEHOLDER, and the other patterns are slow to compile.
_HOMES = {"Names": "speakers", "mask": "passes", "masked_line": "passes"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
