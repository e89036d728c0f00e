"""Greetings, thanks and farewells, as folded words. Whatever recognises or strips them starts from these lists."""

from collections.abc import Iterable

# These are said even with no pause after them, as in "Hi we are open".
SHORT_GREETINGS = ("hi", "hello", "hey")
GREETINGS = (
    *SHORT_GREETINGS, "hiya", "greetings", "good morning", "good afternoon", "good evening", "good day",
    "hallo", "guten tag", "guten morgen", "guten abend", "hola", "bonjour", "안녕하세요",
)  # fmt: skip
UNSPACED_GREETINGS = ("你好", "您好")
# These greet when they stand alone, but may begin a question, as in "morning sickness".
LONE_GREETINGS = ("howdy", "yo", "morning", "こんにちは")
SALUTATIONS = (*GREETINGS, "dear")
# Whom a greeting or thanks is said to.
PEOPLE_ADDRESSED = ("team", "all", "guys", "everyone", "folks", "sir", "madam", "support")
ADDRESSEES = (*PEOPLE_ADDRESSED, "there", "bot", "again")

SHORT_THANKS = ("thanks", "thank you")
THANKS = ("many thanks", *SHORT_THANKS)
THANKS_TAILS = ("so much", "very much", "a lot", "again", "in advance", "for your help", "for your time")
OTHER_THANKS = (
    "thx", "cheers", "much appreciated", "i appreciate it", "i appreciate your help", "vielen dank", "danke",
    "gracias", "merci", "감사합니다",
)  # fmt: skip
UNSPACED_THANKS = ("谢谢你", "谢谢", "謝謝", "多谢")
AGENTS_UNSPACED_THANKS = ("感谢您",)

YES = {"yes", "y", "yeah", "yep", "yes please"}
NO = {"no", "n", "nope", "none", "neither", "none of these", "none of them"}

GOOD_WISHES = ("have a nice day", "have a good day", "have a great day")
SIGN_OFFS = ("kind regards", "best regards", "warm regards", "regards")
# These sign off only above a name; some need their comma for that.
LETTER_CLOSINGS = ("best wishes", "sincerely", "best,", "cheers,", "thanks,")


def any_of(*lists: Iterable[str]) -> str:
    """A pattern for any of the phrases, the longest first."""
    phrases = sorted({phrase for phrases in lists for phrase in phrases}, key=lambda phrase: (-len(phrase), phrase))
    return f"(?:{'|'.join(phrases)})"
