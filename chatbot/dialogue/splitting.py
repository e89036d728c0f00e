"""Find the separate questions in one message."""

import re

from chatbot.text.courtesies import GREETINGS, any_of
from chatbot.text.smalltalk import small_talk

MOST_PARTS = 4
_ASKING = r"(?:how|what|when|where|which|who|why|(?:can|could|do|does|is|are|will|may) (?:i|you|we|it|there|the|my))\b"
_AFTER_QUESTION_MARK = r"(?<=[?？])\s*(?=\w)"
# The look-behind tries a run of spaces once, and not from each of them.
_JOINING_WORD = rf"[,;.]?(?<!\s)\s+(?:and|also|plus)(?: also)?,?\s+(?={_ASKING})"
_BEFORE_AFTERTHOUGHT = r"[.!;]\s+(?=(?:also|and)\b)"
_BOUNDARY = re.compile(f"{_AFTER_QUESTION_MARK}|{_JOINING_WORD}|{_BEFORE_AFTERTHOUGHT}", re.I)
_OPENER = any_of(GREETINGS, ["also", "and"])
_QUESTION = re.compile(rf"[?？]\s*$|^\W*(?:{_OPENER}\W+)*{_ASKING}", re.I)


def separate_questions(text: str) -> list[str]:
    """Two or more parts that each ask something; else nothing."""
    parts = [part.strip() for part in _BOUNDARY.split(text) if part.strip() and not small_talk(part)]
    return parts if 1 < len(parts) <= MOST_PARTS and all(_QUESTION.search(part) for part in parts) else []
