"""Recognise messages that ask nothing."""

import re

from chatbot.text import courtesies
from chatbot.text.courtesies import any_of
from chatbot.text.normalize import words

LONGEST = 200
_ADDRESSEE = f"(?: {any_of(courtesies.ADDRESSEES, ['mate', 'friend'])})?"
_GREETING = any_of(courtesies.GREETINGS, courtesies.LONE_GREETINGS, courtesies.UNSPACED_GREETINGS)
_THANKS = any_of(courtesies.THANKS, courtesies.OTHER_THANKS, courtesies.UNSPACED_THANKS, ["thankyou", "thank u", "ty"])
_FOR_WHAT = "for (?:your|the|all your) (?:help|time|info|information|assistance)|for that|for helping(?: me)?"
_THANKS_TAIL = f"(?: (?:{any_of(courtesies.THANKS_TAILS)}|a bunch|anyway|{_FOR_WHAT}))*"
# A message with several kinds counts as the first of them here.
_KINDS = {
    "goodbye": (
        r"(?:good ?)?bye(?: bye| for now)?|see you(?: later| soon)?|good night|have a (?:nice|good|great) (?:day|one"
        r"|evening)|that(?:'s| is| will be) all(?: for (?:now|today))?|tschuss|再见"
    ),
    "thanks": f"{_THANKS}{_THANKS_TAIL}{_ADDRESSEE}|that helps|that(?:'s| is| was) (?:very )?helpful",
    "greeting": f"(?:{_GREETING}|hi+|hello+|hey+){_ADDRESSEE}|how are you(?: doing)?(?: today)?|is anyone there",
    "acknowledgement": (
        r"ok|okay|k|great|perfect|cool|nice|awesome|alright|all right|got it|i see|sure|fine|oh|ah|good|wonderful"
        r"|excellent|sounds good|understood|好的"
    ),
}
_PART = re.compile("(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()) + ")(?: and | |$)")


def small_talk(text: str) -> str | None:
    """`greeting`, `thanks`, `goodbye` or `acknowledgement`, if the message is nothing more."""
    if len(text) >= LONGEST:
        return None
    said, end, kinds = " ".join(words(text)), 0, set()
    while found := _PART.match(said, end):
        end = found.end()
        kinds.add(found.lastgroup)
    return next((kind for kind in _KINDS if kind in kinds), None) if end == len(said) else None
