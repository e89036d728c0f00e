"""Numbered options: an answer's follow-ups, or suggestions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chatbot.knowledge.entry import Answer, FollowUp
from chatbot.retrieval import lexical
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.segment import ANSWER, digests
from chatbot.text.normalize import exact_key

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
YES, NO = (
    {"yes", "y", "yeah", "yep", "yes please"},
    {"no", "n", "nope", "none", "neither", "none of these", "none of them"},
)
LIKE_ENOUGH, CLEAR_LEAD = 0.55, 0.08
_NUMBER = re.compile(
    rf"(?:the |number |option |no\.? |#)?(?:(\d{{1,2}})\)?|({'|'.join(ORDINALS)}|last))(?: one| option)?(?:,? please)?"
)


class Option(NamedTuple):
    """`answer` is None for a follow-up whose target is only a question to ask."""

    label: str
    answer: int | None
    question: str


def by_number(text: str, count: int) -> int | None:
    """The number, from 1, that the text names. It may be out of range."""
    if not (found := _NUMBER.fullmatch(exact_key(text))):
        return None
    return int(found[1]) if found[1] else count if found[2] == "last" else ORDINALS.index(found[2]) + 1


def _target(responder: Responder, origin: Answer, target: str) -> Answer | None:
    store, key = responder.store, exact_key(target)
    if found := store.answer_keyed(target, origin.source):
        return found
    # Of several context-only answers to "Yes", the owner means the next one down.
    hidden = [a for a in store.context_only_answers() if key in map(exact_key, a.phrasings)]
    if hidden:
        return min(hidden, key=lambda a: (a.source != origin.source, a.id < origin.id, abs(a.id - origin.id)))
    rows = responder.index.exact(digests([key])[0], None)
    return store.answer(rows[0][ANSWER]) if rows else None


def follow_up_options(responder: Responder, origin: int, follow_ups: Sequence[FollowUp]) -> list[Option]:
    answer, options = responder.store.answer(origin), []
    for label, target in follow_ups:
        found = _target(responder, answer, target)
        options.append(
            Option(label, found.id if found else None, found.title if found else target if " " in target else label)
        )
    return options


def in_words(responder: Responder, text: str, options: Sequence[Option]) -> tuple[Option, float] | None:
    """The option that the text clearly names, and how like it the text is."""
    stored = responder.store.answers_by_id(option.answer for option in options if option.answer)
    wordings = [
        (option, wording)
        for option in options
        for wording in (option.label, *(stored[option.answer].phrasings[:10] if option.answer in stored else ()))
    ]
    for option, wording in wordings:
        if exact_key(wording) == exact_key(text):
            return option, 1.0
    texts = [responder.clean(said[:500]) for said in (text, *(wording for _, wording in wordings))]
    meanings, spellings = (
        responder.encoder.encode(texts),
        lexical.sketches(texts, responder.index.base.arrays["weights"]),
    )
    asked, best = responder.reading(text), dict.fromkeys(options, 0.0)
    for (option, wording), meaning, spelling in zip(
        wordings, meanings[1:] @ meanings[0], spellings[1:] @ spellings[0], strict=True
    ):
        # One word of a label is enough, if the text has no other.
        named = asked.coverage([responder.reading(wording)])[0]
        best[option] = max(best[option], float(0.7 * meaning + 0.3 * spelling), 0.7 * named)
    ranked = [*sorted(best.values(), reverse=True), 0.0]
    return (
        (max(best, key=best.__getitem__), ranked[0]) if ranked[0] > max(LIKE_ENOUGH, ranked[1] + CLEAR_LEAD) else None
    )
