"""Tell ordinary words from those that may be a name or a password."""

from chatbot.text import courtesies, english

# What people say about a name or a password in place of giving it.
_STATES = frozenset(
    """incorrect invalid weak correct secure safe okay ok fine valid visible blank unknown falsch lost forgotten stolen
    broken wrong different misspelt misspelled spelt also still now too""".split()
)
_DESCRIBING_ENDINGS = ("ed", "ing", "ly")
# Words that take a name's place beside a greeting: "Hi Team", "Sorry, Yes", "Thanks, Monday".
_COURTESIES = frozenset(
    [
        *courtesies.SHORT_GREETINGS,
        *courtesies.PEOPLE_ADDRESSED,
        *(word for phrase in courtesies.SHORT_THANKS for word in phrase.split()),
        *"customer sorry yes ok okay bye goodbye again help good great welcome".split(),
        *"monday tuesday wednesday thursday friday saturday sunday".split(),
    ]
)
_NAMES_AMONG_FUNCTION_WORDS = frozenset(["Will"])


def is_ordinary(word: str) -> bool:
    """Whether English mostly writes it without a capital."""
    return word.lower() in english.ranks()


def is_common(word: str, commonest: int) -> bool:
    return english.ranks().get(word.lower(), commonest) < commonest


def describes(word: str) -> bool:
    """True of "wrong" and "expired"."""
    word = word.lower()
    return word in _STATES or (word.isalpha() and word.endswith(_DESCRIBING_ENDINGS))


def is_never_a_name(word: str) -> bool:
    if word in _NAMES_AMONG_FUNCTION_WORDS:
        return False
    word = word.lower().replace("’", "'")
    return word in english.FUNCTION_WORDS or word in _COURTESIES
