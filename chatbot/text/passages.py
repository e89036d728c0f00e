"""Cut an answer into the sentences that are searched one by one."""

import re
from collections.abc import Iterator

from chatbot.text.markup import readable
from chatbot.text.normalize import UNSPACED

FEWEST_WORDS = 3  # A shorter sentence, such as "Yes.", goes with the next. A shorter answer has no passage.
FEWEST_UNSPACED = 6
LONGEST = 400
# Not after an initial or a short form, as in "J. Smith", "e.g. Leeds" or "Dr. Who".
_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b\w\.)(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\b(?:St|No|vs)\.)[\"”’)*]{0,3}[ \t]+(?=[^a-z\s])"
    r"|(?<=[。！？])|\n\s*(?=[^a-z])"
)
_UNSPACED_TEXT = re.compile(f"[{UNSPACED}]{{{FEWEST_UNSPACED}}}")
_ADDRESS = re.compile(r"https?://\S+")


def _says_something(text: str) -> bool:
    return len(text.split(maxsplit=FEWEST_WORDS)) >= FEWEST_WORDS or _UNSPACED_TEXT.search(text) is not None


def _in_parts(sentence: str) -> Iterator[str]:
    start = 0
    while len(sentence) - start > LONGEST:
        space = sentence.rfind(" ", start + LONGEST // 2, start + LONGEST)
        end = space if space > 0 else start + LONGEST
        yield sentence[start:end].strip()
        start = end
    yield sentence[start:].strip()


def passages_of(answer: str) -> list[str]:
    """Each is a stretch of `readable(answer)`."""
    if not _says_something(answer):
        return []
    text, starts = readable(answer), [0]
    for found in _BREAK.finditer(text):
        if found.end() - starts[-1] > LONGEST or _says_something(text[starts[-1] : found.end()]):
            starts.append(found.end())
    if len(starts) > 1 and not _says_something(text[starts[-1] :]):
        starts.pop()
    sentences = (text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True))
    return [part for sentence in sentences for part in _in_parts(sentence) if part]


def without_addresses(passage: str) -> str:
    """A link's address would drown the words around it."""
    return _ADDRESS.sub(" ", passage) if "://" in passage else passage
