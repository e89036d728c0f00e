"""Tell whether a text quotes what is being purged."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from chatbot.knowledge.entry import Answer
from chatbot.text import english
from chatbot.text.normalize import is_unspaced, words

WHOLE_WORD_BELOW = 6  # Characters. "Ann" is not in "planning", but "4471902" is in "ORD4471902".
TELLING_WORDS, TELLING_UNSPACED = 3, 6  # A shorter sentence, such as "Yes, we do", is anybody's.
MOST_PASSAGES, PASSAGE_CHARACTERS = 500, 120  # Evidence keeps only the start of a long text.
SHORTEST_RARE_WORD, RARE_RANK = 4, 15_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。！？\n]")
_YEAR = re.compile(r"(?:19|20)\d\d")


def plain(text: str) -> str:
    return " ".join(words(text)) or text


@dataclass
class Quotes:
    """What to look for, as `plain` text: passages anywhere, single words, and texts that must match whole."""

    passages: list[str] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    whole: set[str] = field(default_factory=set)

    def __call__(self, text: str) -> bool:
        said = plain(text)
        if said in self.whole or not self.words.isdisjoint(said.split()):
            return True
        return any(passage in f" {said} " for passage in self.passages)

    def __or__(self, other: "Quotes") -> "Quotes":
        return Quotes(self.passages + other.passages, self.words | other.words, self.whole | other.whole)

    @staticmethod
    def of_text(text: str) -> "Quotes":
        said = plain(text)
        is_short_word = len(said) < WHOLE_WORD_BELOW and said.isalpha() and not is_unspaced(said)
        return Quotes([f" {said} " if is_short_word else said])


def rare_words(texts: Iterable[str]) -> set[str]:
    """Codes; and in English text, words that few people use."""
    rare = set()
    for text in texts:
        found = words(text)
        ranks = {word: english.rank(word) for word in found}
        is_english = 2 * sum(ranks[word] is not None for word in found) >= len(found)
        for word, rank in ranks.items():
            is_code = any(map(str.isdigit, word)) and not _YEAR.fullmatch(word)
            is_unusual = word.isalpha() and is_english and (rank is None or rank > RARE_RANK)
            if len(word) >= SHORTEST_RARE_WORD and (is_code or is_unusual):
                rare.add(word)
    return rare


class PublicText:
    """What the owner's remaining answers say anyway, and a purge therefore leaves alone."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self.lines = {plain(text) for a in answers for text in (a.text, *a.questions, *a.details.texts) if text}
        self.text = "\n".join(self.lines)
        self.words = set(self.text.split())

    def quotes_of(self, texts: Iterable[str]) -> Quotes:
        """Each text whole, and its telling sentences."""
        texts = list(dict.fromkeys(texts))
        sentences = dict.fromkeys(plain(part) for text in texts for part in _SENTENCE_END.split(text))
        telling = [sentence[:PASSAGE_CHARACTERS] for sentence in sentences if _is_telling(sentence)]
        passages = [passage for passage in telling[:MOST_PASSAGES] if passage not in self.text]
        return Quotes(passages, whole=set(map(plain, texts)) - self.lines)


def _is_telling(sentence: str) -> bool:
    if is_unspaced(sentence):
        return len(sentence) >= TELLING_UNSPACED
    return len(sentence.split()) >= TELLING_WORDS
