"""Recognise messages that ask nothing."""

import re

from chatbot.text.normalize import words

_ADDRESS = r"(?: (?:there|team|all|everyone|guys|bot|again|mate|friend|sir|madam))?"
_KINDS = {
    "greeting": (
        r"(?:hi+|hello+|hey+|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|day)|morning|hallo|guten "
        rf"(?:tag|morgen)|hola|bonjour|你好|您好|안녕하세요|こんにちは){_ADDRESS}|how are you(?: doing)?(?: today)?"
        r"|is anyone there"
    ),
    "thanks": (
        r"(?:many )?(?:thanks|thank you|thankyou|thank u|thx|ty|cheers)(?: (?:so much|very much|a lot|a bunch|anyway"
        r"|for (?:your|the|all your) (?:help|time|info|information|assistance)|for that|for helping"
        rf"(?: me)?))*{_ADDRESS}|much appreciated|i appreciate (?:it|your help)|that helps|that(?:'s| is| was) "
        r"(?:very )?helpful|danke|vielen dank|gracias|merci|谢谢你?|감사합니다"
    ),
    "goodbye": (
        r"(?:good ?)?bye(?: bye| for now)?|see you(?: later| soon)?|good night|have a (?:nice|good|great) (?:day|one"
        r"|evening)|that(?:'s| is| will be) all(?: for (?:now|today))?|tschuss|再见"
    ),
    "acknowledgement": (
        r"ok|okay|k|great|perfect|cool|nice|awesome|alright|all right|got it|i see|sure|fine|oh|ah|good|wonderful"
        r"|excellent|sounds good|understood|好的"
    ),
}
_PART = re.compile("(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()) + ")(?: |$)")


def small_talk(text: str) -> str | None:
    """`greeting`, `thanks`, `goodbye` or `acknowledgement`, if the message is nothing more."""
    said, at, kinds = " ".join(words(text)) if len(text) < 200 else "", 0, set()
    while found := _PART.match(said, at):
        at = found.end() + 4 * said.startswith("and ", found.end())
        kinds.add(found.lastgroup)
    return (
        next((kind for kind in ("goodbye", "thanks", "greeting", "acknowledgement") if kind in kinds), None)
        if at == len(said)
        else None
    )
