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
# The chance of each.
TYPOS = {"drop": 0.4, "swap": 0.25, "double": 0.15, "replace": 0.2}
CHANGES = {"typo": 0.55, "slang": 0.15, "opening": 0.2, "closing": 0.1}
SHORTEST_MISSPELT = 5  # Letters. A typo in a shorter word tends to make another word.
SHORTEST_PADDED = 4  # Words. Padding would drown a shorter sentence.


def _pick(chances: dict[str, float], random: Random) -> str:
    (picked,) = random.choices(list(chances), list(chances.values()))
    return picked


def misspell(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 1)
    typo = _pick(TYPOS, random)
    if typo == "drop":
        return word[:at] + word[at + 1 :]
    if typo == "swap":
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if typo == "double":
        return word[:at] + word[at] + word[at:]
    return word[:at] + random.choice(LETTERS) + word[at + 1 :]


def spoil(sentence: str, random: Random) -> str:
    """Add a typo, chat spelling or, to text in plain Latin letters, polite padding."""
    parts = words(sentence)
    change = _pick(CHANGES, random)
    if not parts:
        return sentence
    can_be_padded = len(parts) >= SHORTEST_PADDED and sentence.isascii()
    if change == "typo":
        at = random.randrange(len(parts))
        if len(parts[at]) >= SHORTEST_MISSPELT and parts[at].isalpha():
            parts[at] = misspell(parts[at], random)
    elif change == "slang":
        parts = [SLANG.get(word, word).replace("'", "") for word in parts]
    elif change == "opening" and can_be_padded:
        parts.insert(0, random.choice(OPENINGS))
    elif change == "closing" and can_be_padded:
        parts.append(random.choice(CLOSINGS))
    return " ".join(parts)


def spoil_some(sentences: list[str], share: float, random: Random) -> list[str]:
    return [spoil(sentence, random) if random.random() < share else sentence for sentence in sentences]
