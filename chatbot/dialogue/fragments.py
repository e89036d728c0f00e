"""Read a fragment, such as "and on Sundays?" or "how much is it?", with the question before it."""

import re

from chatbot.retrieval.reading import Reading
from chatbot.retrieval.reply import Reply
from chatbot.retrieval.responder import Responder
from chatbot.text.english import FUNCTION_WORDS, weight
from chatbot.text.normalize import words

CLEARLY_BETTER = 0.1
MOST_ADDED_WORDS = 3
MOST_REPLACEMENTS = 12
_ELLIPSIS = re.compile(
    r"(?:(?:ok|okay|so|and|but) )*(?:(?:what|how) about|what if|same for|and|or|even|also|(?=(?:on|in|to|for|at|from"
    r"|with|by) ))\b ?(.*)|那(.+)呢"
)
_CLAUSE = re.compile(r"(?:how|what|what's|when|where|which|who|why|can|could|do|does|is|are|will|i|my)\b")
_PRONOUNS = {"it", "its", "it's", "they", "them", "that", "those", "this", "these", "one", "there"}
# These say what is asked about a thing, not which thing.
_ASPECTS = {
    "long",
    "cost",
    "take",
    "many",
    "often",
    "get",
    "need",
    "work",
    "use",
    "price",
    "free",
    "big",
    "far",
    "back",
    "again",
    "still",
}


def _content(found: list[str]) -> list[str]:
    return [word for word in found if word not in FUNCTION_WORDS]


def _pointing_back(said: list[str]) -> list[int]:
    """The places of pronouns that point back. None does in "is there", "is it possible" or "does this jacket fit"."""
    has_is_or_are, has_possible = "is" in said or "are" in said, "possible" in said

    def points_back(at: int) -> bool:
        word, following = said[at], said[at + 1 : at + 3]
        if word == "there":
            return not has_is_or_are
        before_noun = len(following) == 2 and following[0] not in FUNCTION_WORDS and following[0] not in _ASPECTS
        is_article = word in ("this", "that", "these", "those", "one") and before_noun
        return word in _PRONOUNS and not has_possible and not is_article

    return list(filter(points_back, range(len(said))))


def _continuations(previous: list[str], rest: list[str]) -> list[str]:
    """The fragment adds to the last question, or takes the place of a word or two of it."""
    topic = _content(previous)
    replaceable = [topic[at : at + size] for size in (1, 2) for at in range(len(topic))][-MOST_REPLACEMENTS:]
    shortened = [[word for word in previous if word not in replaced] for replaced in replaceable]
    return [" ".join(base + rest) for base in (previous, *shortened) if _content(base)]


def _rewrites(fragment: list[str], previous: list[str]) -> tuple[list[str], list[str]]:
    """Whole questions that the fragment may stand for, and its own words that the answer should bear on."""
    ellipsis, topic = _ELLIPSIS.fullmatch(" ".join(fragment)), _content(previous)
    rest = (ellipsis[1] or ellipsis[2] or "").split() if ellipsis else fragment
    own = _content(rest)
    if not topic or not rest:
        return [], own
    if ellipsis and not _CLAUSE.match(" ".join(rest)):
        return (_continuations(previous, rest) if 0 < len(own) <= MOST_ADDED_WORDS else []), own
    pronouns = _pointing_back(rest)
    named = [word for word in own if word not in _ASPECTS]
    if not (len(named) <= 2 if pronouns else not named and len(rest) <= 4):
        return [], own
    topic = [word for word in topic if word not in _ASPECTS] or topic
    at = pronouns[-1] if pronouns else len(rest)
    things = {" ".join(part) for part in (topic[-1:], topic[-2:], topic[:1], topic[-3:], [max(topic, key=weight)])}
    price = ["cost"] if "much" in rest and not own else []
    return [" ".join([*rest[:at], thing, *rest[at + 1 :], *price]) for thing in sorted(things)], own


def in_context(
    responder: Responder, text: str, alone: Reply, previous: str, last: int | None, topic: str | None
) -> tuple[str, Reply] | None:
    """The whole question and its reply, if the text is a fragment and that is clearly the better match."""
    rewrites, own = _rewrites(words(text), responder.clean(previous).split())
    readings, sought, meant = [], Reading(" ".join(words(text))).sought, Reading(" ".join(own))
    for rewrite, reply in zip(rewrites, responder.replies(rewrites, topic), strict=True):
        if reply.kind == "decline" or (match := reply.candidates[0]).guard not in (None, "subject"):
            continue
        # The old question's words can carry a match by themselves, so the fragment's must count for something.
        said = list(map(responder.reading, [match.answer, *responder.store.answer(match.id).phrasings[:20]]))
        same_kind = any(reading.sought == sought for reading in said[1:])
        has_figure = sought in ("amount", "time") and bool(said[0].codes)
        bears = meant.coverage(said)[0] > 0.6 if own else same_kind or has_figure
        if bears or (match.id != last and reply.kind == "answer" and not meant.names):
            readings.append((bears + (same_kind and sought is not None) / 2 + 2 * reply.confidence, rewrite, reply))
    if not readings or alone.confidence == 1:
        return None
    _, rewrite, reply = max(readings, key=lambda reading: reading[0])
    return (rewrite, reply) if reply.confidence > min(alone.confidence + CLEARLY_BETTER, 0.95) else None
