"""Text to train on, with nothing of one person left in its conversations."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from chatbot.text import privacy
from chatbot.text.corpus import inner_suffix, sentences
from chatbot.text.privacy.rare_words import Census, RareWords

Turn = tuple[Hashable, str]  # Who said it, and the masked text.


def impersonal_lines(
    conversations: Callable[[], Iterable[Sequence[Turn]]], public: Iterable[str] = ()
) -> Iterator[str]:
    """Each turn without its rare words, and an empty line after each conversation. They are read twice."""
    census, rare = Census(), RareWords(public)
    for conversation in conversations():
        for person, text in conversation:
            census.add(person, text)
    for conversation in conversations():
        yield from filter(None, (rare.dropped_from(text, census.shared) for _, text in conversation))
        yield ""


def training_sentences(files: Sequence[Path], public: bool) -> Iterator[str]:
    """As `corpus.sentences`. Unless they are `public`, conversations come last, masked and without rare words."""
    chats = [] if public else [file for file in files if inner_suffix(file) == ".jsonl"]
    yield from sentences(file for file in files if file not in chats)

    def conversations() -> Iterator[list[Turn]]:
        for has_text, lines in groupby(sentences(chats), key=bool):
            if has_text:
                turns = tuple(lines)
                person = hash(turns)  # So that a conversation saved twice counts once.
                yield [(person, privacy.masked_line(turn)) for turn in turns]

    if chats:
        yield from impersonal_lines(conversations)
