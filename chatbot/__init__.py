"""A question-answering bot over your own FAQ.

>>> from chatbot import Bot
>>> reply = Bot.from_files("faq.csv").ask("I forgot my password")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chatbot.errors import ChatbotError

if TYPE_CHECKING:
    from chatbot.answering.reply import Candidate, Reply
    from chatbot.bot import Bot
    from chatbot.dialogue.conversation import Conversation
    from chatbot.dialogue.response import Response

# Imported on first use, so that training needs none of what answering does.
_HOMES = {
    "Bot": "bot",
    "Candidate": "answering.reply",
    "Conversation": "dialogue.conversation",
    "Reply": "answering.reply",
    "Response": "dialogue.response",
}

__all__ = ["Bot", "Candidate", "ChatbotError", "Conversation", "Reply", "Response"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chatbot' has no attribute {name!r}")
    return getattr(import_module(f"chatbot.{_HOMES[name]}"), name)
