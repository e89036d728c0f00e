"""Ways that people spoil a sentence without changing its meaning."""

from random import Random

from chatbot.text.normalize import words

LETTERS = "abcdefghijklmnopqrstuvwxyz"
OPENINGS = (
    "hi", "hello", "hey", "please", "um", "so", "ok", "well", "hi there", "excuse me", "quick question", "sorry",
    "can you tell me", "could you please tell me", "i would like to know", "i was wondering", "i want to know",
    "do you know", "tell me", "i need to know", "let me know", "good morning",
)  # fmt: skip
CLOSINGS = ("please", "thanks", "thank you", "pls", "if possible", "can you help", "please help", "thanks in advance")
SLANG = {"you": "u", "your": "ur", "are": "r", "please": "plz", "because": "coz", "what": "wat", "can't": "cannot"}


def misspell(word: str, random: Random) -> str:
    at, kind = random.randrange(1, len(word) - 1), random.random()
    if kind < 0.4:
        return word[:at] + word[at + 1 :]
    if kind < 0.65:
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if kind < 0.8:
        return word[:at] + word[at] + word[at:]
    return word[:at] + random.choice(LETTERS) + word[at + 1 :]


def spoil(sentence: str, random: Random) -> str:
    """Add a typo, chat spelling or, to text in plain Latin letters, polite padding."""
    parts, kind = words(sentence), random.random()
    if not parts:
        return sentence
    if kind < 0.55:
        word = parts[at := random.randrange(len(parts))]
        parts[at] = misspell(word, random) if len(word) > 4 and word.isalpha() else word
    elif kind < 0.7:
        parts = [SLANG.get(word, word).replace("'", "") for word in parts]
    elif len(parts) > 3 and sentence.isascii():
        parts = [random.choice(OPENINGS), *parts] if kind < 0.9 else [*parts, random.choice(CLOSINGS)]
    return " ".join(parts)
