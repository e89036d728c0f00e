"""What WordNet (Miller 1995) knows of a word: its senses, and their synonyms, opposites and siblings."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from chatbot.errors import ChatbotError

FILES = {"v": "verb", "n": "noun", "a": "adj", "r": "adv"}
SENSES_A_PART = 3  # Of each part of speech. They are listed commonest first, and later ones mislead.
ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
ANTONYM, HYPERNYM, HYPONYM = "!", "@", "~"
POINTER_FIELDS = 4

Sense = str  # Its part of speech, and its place in that part's file.


@dataclass
class Synset:
    words: list[str]
    pointers: dict[str, list[Sense]] = field(default_factory=dict)


def _synset(line: str) -> tuple[str, Synset]:
    """The format is that of wndb(5WN)."""
    offset, _, _, word_count, *rest = line.partition(" | ")[0].split()
    end = 2 * int(word_count, 16)
    synset = Synset([word.partition("(")[0] for word in rest[:end:2]])
    for at in range(int(rest[end])):
        start = end + 1 + at * POINTER_FIELDS
        symbol, target, part, _ = rest[start : start + POINTER_FIELDS]
        synset.pointers.setdefault(symbol, []).append(part.replace("s", "a") + target)
    return offset, synset


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[Sense, Synset] = {}
        self._senses: defaultdict[str, list[Sense]] = defaultdict(list)
        self._irregular: dict[str, str] = {}
        for part, name in FILES.items():
            for line in self._lines(folder / f"data.{name}"):
                offset, synset = _synset(line)
                self.synsets[part + offset] = synset
            for lemma, _, count, *rest in map(str.split, self._lines(folder / f"index.{name}")):
                self._senses[lemma] += [part + offset for offset in rest[-int(count) :][:SENSES_A_PART]]
            for form, lemma, *_ in map(str.split, self._lines(folder / f"{name}.exc")):
                self._irregular.setdefault(form, lemma)

    @staticmethod
    def _lines(path: Path) -> list[str]:
        if not path.is_file():
            raise ChatbotError(f"{path}: no such file; name the folder of WordNet's database with --wordnet")
        return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" ")]

    def senses(self, word: str) -> list[Sense]:
        """Of the word as it stands, and then of the word that it is a form of."""
        regular = (word.removesuffix(ending) + bare for ending, bare in ENDINGS if word.endswith(ending))
        lemma = self._irregular.get(word) or next((form for form in regular if form in self._senses), "")
        return list(dict.fromkeys([*self._senses.get(word, ()), *self._senses.get(lemma, ())]))

    def _follow(self, senses: list[Sense], pointer: str) -> list[Sense]:
        return [target for sense in senses for target in self.synsets[sense].pointers.get(pointer, ())]

    def opposite_senses(self, word: str) -> list[Sense]:
        return list(dict.fromkeys(self._follow(self.senses(word), ANTONYM)))

    def _words(self, senses: list[Sense], but: str) -> list[str]:
        found = (word.replace("_", " ") for sense in senses for word in self.synsets[sense].words)
        return [word for word in dict.fromkeys(found) if word != but and word.islower()]

    def synonyms(self, word: str) -> list[str]:
        return self._words(self.senses(word), but=word)

    def opposites(self, word: str) -> list[str]:
        return self._words(self.opposite_senses(word), but=word)

    def siblings(self, word: str) -> list[str]:
        return self._words(self._follow(self._follow(self.senses(word), HYPERNYM), HYPONYM), but=word)
