"""Make a second question from one by a small edit. Whether its meaning survives is left to a teacher to say."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

import numpy as np

from chatbot.encoders.vocabulary import Vocabulary
from chatbot.text import english
from chatbot.training.data.request_frames import action_of
from chatbot.training.recipe.verifier.wordnet import WordNet

START, END = "<", ">"
MOST_EDITS_A_WORD = 160  # So that the commonest words do not take all of them.
MOST_FILLERS = 200
# A filler's chance grows with its likeness to the word that it replaces, and a little with how often it is seen.
LIKENESS_SHARPNESS, COMMONNESS = 9.0, 0.4
PARTICLES = frozenset("on off in out up down before after with without from to over under".split())
DENIALS = {
    "can": "can't", "do": "don't", "does": "doesn't", "did": "didn't", "is": "is not", "was": "was not",
    "have": "have not", "has": "has not", "will": "won't", "want": "don't want", "need": "don't need", "am": "am not",
    "with": "without", "got": "did not get", "received": "never received",
}  # fmt: skip
OPENING_A_PHRASE = frozenset("for in on at with from after before by if when without and of".split())

Words = list[str]


def _content(words: Words) -> list[int]:
    return [at for at, word in enumerate(words) if word not in english.FUNCTION_WORDS and word.isalpha()]


class Editor:
    """`text` has lower-case questions, word by word. An edit is kept to words that the text has side by side."""

    def __init__(self, text: Sequence[Words], wordnet: WordNet, vocabulary: Vocabulary, random: Random) -> None:
        self.wordnet, self.vocabulary, self.random = wordnet, vocabulary, random
        self.between: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.neighbours: set[tuple[str, str]] = set()
        for words in text:
            marked = [START, *words, END]
            self.neighbours.update(pairwise(marked))
            for before, word, after in zip(marked, marked[1:], marked[2:], strict=False):
                self.between[before, after][word] += 1
        self.edited = Counter[str]()
        self.kinds: dict[Callable[[Words], Words | None], float] = {
            self.filler: 0.30, self.synonym: 0.30, self.opposite: 0.14, self.sibling: 0.08, self.shortened: 0.12,
            self.denied: 0.03, self.reversed: 0.03,
        }  # fmt: skip

    def edit(self, words: Words) -> Words | None:
        (kind,) = self.random.choices(list(self.kinds), list(self.kinds.values()))
        return kind(words)

    def places(self, words: Words) -> list[int]:
        """Those whose word may be replaced."""
        return _content(words) + [at for at, word in enumerate(words) if word in PARTICLES]

    def _replaced(self, words: Words, options: Callable[[str, str, str], Sequence[str]]) -> Words | None:
        places = self.places(words)
        marked = [START, *words, END]
        for at in self.random.sample(places, len(places)):
            before, word, after = marked[at : at + 3]
            if self.edited[word] < MOST_EDITS_A_WORD and (found := options(before, word, after)):
                self.edited[word] += 1
                return [*words[:at], *self.random.choice(found).split(), *words[at + 1 :]]
        return None

    def _related(self, words: Words, related: Callable[[str], list[str]]) -> Words | None:
        def fitting(before: str, word: str, after: str) -> list[str]:
            options = (option.split() for option in related(word))
            return [" ".join(o) for o in options if self.neighbours.issuperset(pairwise([before, *o, after]))]

        return self._replaced(words, fitting)

    def synonym(self, words: Words) -> Words | None:
        return self._related(words, self.wordnet.synonyms)

    def opposite(self, words: Words) -> Words | None:
        return self._related(words, self.wordnet.opposites)

    def sibling(self, words: Words) -> Words | None:
        return self._related(words, self.wordnet.siblings)

    def filler(self, words: Words) -> Words | None:
        """A word that other questions have in the same place."""

        def one_filler(before: str, word: str, after: str) -> list[str]:
            seen = dict(self.between[before, after].most_common(MOST_FILLERS))
            fillers = [f for f in seen if f != word and (f in PARTICLES or f not in english.FUNCTION_WORDS)]
            if not fillers:
                return []
            vectors = self.vocabulary.vectors([word, *fillers])
            chances = np.exp(LIKENESS_SHARPNESS * (vectors[1:] @ vectors[0]))
            return self.random.choices(fillers, chances * np.array([seen[f] for f in fillers]) ** COMMONNESS)

        return self._replaced(words, one_filler)

    def shortened(self, words: Words) -> Words | None:
        """Without one of two words that carry meaning side by side, or without a closing phrase."""
        content = _content(words)
        doubled = [at for one, other in pairwise(content) if other == one + 1 for at in (one, other)]
        options = [words[:at] + words[at + 1 :] for at in doubled]
        options += [words[:at] for at, word in enumerate(words) if word in OPENING_A_PHRASE]
        fluent = [o for o in options if self.neighbours.issuperset(pairwise([*o, END])) and len(_content(o)) > 1]
        return self.random.choice(fluent) if fluent else None

    def denied(self, words: Words) -> Words | None:
        """Not in a question's first words, where "can't I" asks what "can I" does."""
        places = [at for at, word in enumerate(words) if word in DENIALS and (word == "with" or "i" in words[:at])]
        if not places:
            return None
        at = self.random.choice(places)
        return [*words[:at], *DENIALS[words[at]].split(), *words[at + 1 :]]

    def reversed(self, words: Words) -> Words | None:
        """With the words on each side of "to" exchanged, as in "from savings to checking"."""
        content = _content(words)
        around = [(one, other) for one, other in pairwise(content[1:]) if "to" in words[one:other]]
        if not around:
            return None
        one, other = self.random.choice(around)
        exchanged = list(words)
        exchanged[one], exchanged[other] = words[other], words[one]
        return exchanged


class VerbEditor(Editor):
    """For requests. It replaces only the verb, which decides most of what is asked and which vectors blur most."""

    def places(self, words: Words) -> list[int]:
        action = action_of(" ".join(words))
        return [len(words) - len(action.split())] if action else []
