"""Reduce a question to the words that matter: no polite padding, and the owner's synonyms made one."""

import re
from collections.abc import Sequence

from chatbot.text.normalize import is_unspaced, words

_LEAD_INS = "|".join(
    [
        "(?:can|could|would|will) you (?:please |kindly |possibly |maybe )?(?:be so kind as to )?"
        "(?:tell me|let me know|explain(?: to me)?|help(?: me)?)",
        "(?:i would|i'?d) (?:just |really )?(?:like|love) to (?:know|ask)",
        "i (?:just )?(?:want|wanted|need) to (?:know|ask)",
        "i(?: was| am|'?m) (?:just )?wondering(?: if you (?:could|can) (?:tell me|help(?: me)?))?",
        "(?:may|can|could) i ask|do you (?:happen to )?know|tell me|let me know",
    ]
)
_OPENINGS = "|".join(
    [
        "(?:hi|hello|hey|hiya|dear|greetings|good (?:morning|afternoon|evening|day))"
        "(?: (?:there|team|all|guys|everyone|folks|sir|madam|support|bot|again))?",
        "please|pls|plz|kindly|ok|okay|um+|uh+|hmm+|so|but|and|also|actually|excuse me|pardon me",
        "(?:i'?m )?(?:sorry|apologies)(?: (?:to|for) (?:bother|trouble|disturb|ask)(?:ing)?(?: you)?)?",
        "(?:i )?hope (?:you(?:'re| are) (?:doing |having a )?(?:well|ok|good day|nice day)|all is well)",
        "(?:i(?:'ve)? (?:have |had |got )|just )?(?:a |one )?(?:quick|small|silly|short|simple) question(?: for you)?",
        "i have a question(?! (?:about|on|regarding))|just (?:wondering|checking|curious)|by the way|one more thing",
        "(?:if|when) you (?:have|get) a (?:moment|minute|second|sec|chance)|if you don'?t mind(?: me asking)?",
        "if it'?s not too much trouble|thanks(?: in advance)?(?! (?:for|a lot|so))",
        rf"(?:{_LEAD_INS})(?= (?:how|what|when|where|which|who|why|if|whether|do|does|is|are|can)\b)",
        "hallo|guten (?:tag|morgen|abend)|bitte|hola|bonjour|안녕하세요",
    ]
)
_OPENING = re.compile(f"(?:(?:{_OPENINGS}) |(?:你好|您好|请问一下|请问|請問|麻烦问一下|不好意思) ?)+")
_THANKS_TAILS = ("", " so much", " very much", " a lot", " again", " in advance", " for your help", " for your time")
# Longest first, so that "many thanks" goes whole.
_CLOSINGS = (
    *(f" {thanks}{tail}" for thanks in ("many thanks", "thanks", "thank you") for tail in _THANKS_TAILS),
    *(f" {phrase}" for phrase in (
        "thx", "please", "pls", "plz", "cheers", "kind regards", "best regards", "regards", "much appreciated",
        "i'd appreciate it", "i appreciate it", "i appreciate your help", "have a nice day", "have a good day",
        "have a great day", "if possible", "if you don't mind",
        "vielen dank", "danke", "gracias", "merci", "감사합니다",
    )),
    "谢谢你", "谢谢", "謝謝", "多谢",
)  # fmt: skip


def _without_closings(text: str) -> str:
    # An index moves, since cutting the text would copy it for each closing.
    end = len(text)
    while text.endswith(_CLOSINGS, 0, end):
        end -= len(next(closing for closing in _CLOSINGS if text.endswith(closing, 0, end)))
        if text.endswith(" ", 0, end):
            end -= 1
    return text[:end]


class Cleaner:
    def __init__(self, synonyms: Sequence[Sequence[str]] = ()) -> None:
        groups = [[" ".join(words(term)) for term in group] for group in synonyms]
        self.usual = {term: group[0] for group in groups for term in group if term}
        terms = sorted(self.usual, key=len, reverse=True)
        patterns = [
            re.escape(term) if is_unspaced(term) else rf"(?<!\S){re.escape(term)}(?=s?(?!\S))" for term in terms
        ]
        self.synonym = re.compile("|".join(patterns)) if patterns else None

    def __call__(self, text: str) -> str:
        """Folded words with single spaces. A text that is all padding stays whole."""
        whole = " ".join(words(text))
        core = whole[opening.end() :] if (opening := _OPENING.match(whole)) else whole
        core = _without_closings(core) or whole
        return self.synonym.sub(lambda found: self.usual[found[0]], core) if self.synonym else core
