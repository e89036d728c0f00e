"""Next-word chances from an NPLM, in NumPy."""

import numpy as np

from chatbot.encoders.folder import Model
from chatbot.encoders.word_vectors import WORD_START
from chatbot.errors import ChatbotError

END = "</s>"


class NextWord:
    """The id after the last word's stands for the edge of a sentence."""

    def __init__(self, model: Model) -> None:
        if "edge" not in model.arrays:
            raise ChatbotError("only a model from `chatbot train nplm` predicts the next word")
        self.model = model
        self.edge = len(model.tokenizer)
        self.table = np.vstack([model.arrays["table"], model.arrays["edge"]])
        self.window = model.arrays["hidden.weight"].shape[1] // model.dim

    def chances(self, contexts: np.ndarray) -> np.ndarray:
        """contexts[n, window] to chances[n, words + 1]."""
        arrays = self.model.arrays
        joined = self.table[contexts].reshape(len(contexts), -1)
        features = np.tanh(joined @ arrays["hidden.weight"].T + arrays["hidden.bias"])
        is_direct = arrays["output.weight"].shape[1] > features.shape[1]
        if is_direct:
            features = np.hstack([features, joined])
        scores = features @ arrays["output.weight"].T + arrays["output.bias"]
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return scores / scores.sum(axis=1, keepdims=True)

    def after(self, text: str, count: int) -> list[tuple[str, float]]:
        (ids,) = self.model.tokenizer.encode([text])
        padded = [self.edge] * self.window + ids
        (chances,) = self.chances(np.array([padded[-self.window :]]))
        tokens = [*self.model.tokenizer.vocabulary, END]
        likeliest = np.argsort(-chances)[:count]
        return [(tokens[row].removeprefix(WORD_START) or WORD_START, float(chances[row])) for row in likeliest]
