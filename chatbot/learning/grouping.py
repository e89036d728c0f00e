"""Merge repeats: group texts that say the same thing, in time that grows only with their number."""

from collections.abc import Sequence

import numpy as np

from chatbot.retrieval import language, lexical
from chatbot.retrieval.responder import Responder

MOST_LEADERS, BLOCK = 4000, 1024
FOLDED = 256


def _vectors(bot: Responder, texts: Sequence[str], weights: np.ndarray, share: float) -> np.ndarray:
    spelling = lexical.sketches(texts, weights).reshape(len(texts), -1, FOLDED).sum(axis=1)
    spelling /= np.maximum(np.linalg.norm(spelling, axis=1, keepdims=True), 1e-9)
    return np.hstack([bot.encoder.encode(texts) * (1 - share) ** 0.5, spelling * share**0.5])


def leaders(bot: Responder, texts: Sequence[str], alike: float) -> list[int]:
    """For each text, the place of the earlier one that it repeats, or its own. Put the commonest first.

    Only so many texts can lead. A group large enough to matter has a member among them.
    """
    cleaned = [bot.clean(text[:400]) for text in texts]
    if not cleaned:
        return []
    weights, share = (
        lexical.gram_weights(cleaned),
        language.lexical_weight(bot.encoder, language.foreignness(bot.encoder, cleaned[:300])),
    )
    chosen, places, found = np.zeros((0, bot.encoder.dim + FOLDED), np.float32), list[int](), list[int]()
    for start in range(0, len(texts), BLOCK):
        block = _vectors(bot, cleaned[start : start + BLOCK], weights, share)
        known, among, new = block @ chosen.T, block @ block.T, list[int]()
        for at in range(len(block)):
            likeness = np.concatenate([known[at], among[at, new]]) if new else known[at]
            if likeness.size and likeness[best := int(likeness.argmax())] >= alike:
                found.append(places[best])
                continue
            found.append(start + at)
            if len(places) < MOST_LEADERS:
                new.append(at)
                places.append(start + at)
        chosen = np.vstack([chosen, block[new]])
    return found
