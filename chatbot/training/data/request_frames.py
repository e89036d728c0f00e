"""The ways of asking to do something: "how do I ...", "I want to ...". They all ask a bot for the same answer."""

import re
from random import Random

FRAMES = (
    "how do i", "how can i", "how to", "how should i", "i want to", "i need to", "i would like to", "i'd like to",
    "is there a way to", "help me", "what is the way to", "where do i", "i am trying to", "i can't", "can i",
    "is it possible to",
)  # fmt: skip
_REQUEST = re.compile(f"(?:{'|'.join(FRAMES)}) (?P<action>.+)")
BARE_SHARE = 0.1


def action_of(text: str) -> str | None:
    """What a cleaned request asks to do."""
    found = _REQUEST.fullmatch(text)
    return found["action"] if found else None


def reframed(text: str, random: Random) -> str:
    """Any other text stays as it is."""
    if (action := action_of(text)) is None:
        return text
    return action if random.random() < BARE_SHARE else f"{random.choice(FRAMES)} {action}"
