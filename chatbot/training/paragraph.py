"""Paragraph vectors (Le and Mikolov 2014): a vector for each paragraph helps to predict its words.

PV-DBOW predicts from that vector alone, and PV-DM from its mean with the neighbours'. A paragraph is a document, cut
where the token file's blocks are; in a corpus of few documents it is a line. `encoders.paragraph` infers new ones.
"""

import numpy as np

from chatbot.encoders.folder import Arrays, Model
from chatbot.training.cbow import Cbow
from chatbot.training.tokenizing import DOCUMENT_END
from chatbot.training.trainer import Job

INFERENCE_NOISE = 256


class ParagraphVectors(Cbow):
    def __init__(self, job: Job) -> None:
        corpus = job.corpus
        marks = [(tokens := corpus.read([block]))[tokens < 0] for block in range(len(corpus.bounds) - 1)]
        self.rows, row = [], len(corpus.tokenizer)
        for ends in marks:
            closes = ends == DOCUMENT_END if corpus.has_documents else ends < 0
            self.rows.append((row + closes.cumsum() - closes).astype(np.int32))
            row += int(closes.sum())
        self.extra_rows = row - len(corpus.tokenizer)
        super().__init__(job)
        self.epochs = job.epochs(30e6, 10, 50)
        self.window = self.window if job.settings.mode == "dm" else 0

    def paragraphs(self, blocks: np.ndarray) -> np.ndarray:
        return np.concatenate([self.rows[block] for block in blocks])

    def held_out_loss(self) -> None:
        """A held-out paragraph has no vector."""

    def export(self) -> Model:
        state, size = self.state(), len(self.job.corpus.tokenizer)
        # PV-DBOW trains no input vectors for words, so its output vectors stand for them.
        arrays: Arrays = {"table": np.ascontiguousarray(state["table"][:size] if self.window else state["contexts"])}
        arrays |= {"contexts": np.ascontiguousarray(state["contexts"])} if self.window else {}
        arrays |= {"keep": self.sampling.keep, "noise": self.sampling.draw(1, INFERENCE_NOISE, 0)[0]}
        arrays["shape"] = np.array([self.window, self.sampling.negatives])
        return self.centred("paragraph", arrays)

    def extras(self) -> Arrays:
        return {} if self.window else super().extras()
