"""Paragraph vectors (Le and Mikolov 2014): a vector for each paragraph helps to predict its words.

PV-DBOW predicts from that vector alone, and PV-DM from it and the neighbours'. Departures: PV-DM takes their mean and
does not join them, and the loss is negative sampling. A paragraph is a document, cut where the token file's blocks
are; in a corpus of few documents it is a line. `encoders/paragraph.py` infers the vectors of new ones.
"""

import numpy as np

from chatbot.encoders.folder import Arrays, Model
from chatbot.encoders.paragraph import Objective
from chatbot.training.data.running_text import open_corpus
from chatbot.training.loop.job import Job
from chatbot.training.models.paragraph_settings import EPOCHS, ParagraphSettings
from chatbot.training.models.shared.exporting import centred_encoder
from chatbot.training.models.shared.word_examples import Paragraphs, Predictors
from chatbot.training.models.shared.word_losses import negative_sampling
from chatbot.training.models.shared.word_trainer import WordModel, WordTrainer

INFERENCE_NOISE = 256


class ParagraphVectors(WordTrainer):
    def __init__(self, settings: ParagraphSettings, job: Job) -> None:
        corpus = open_corpus(settings, job)
        self.window = settings.window if settings.uses_neighbours else 0
        self.negatives = settings.negatives
        model = WordModel(
            Predictors(self.window, paragraphs=Paragraphs(corpus)),
            negative_sampling(settings, corpus.counts),
            epochs=EPOCHS,
        )
        super().__init__(model, settings, job, corpus)

    def held_out_loss(self) -> None:
        """A held-out paragraph has no vector."""

    def export(self) -> Model:
        """What inference needs; the trained paragraphs' own vectors are dropped."""
        state = self.state()
        contexts = np.ascontiguousarray(state["contexts"])
        if self.window:
            arrays = {"table": np.ascontiguousarray(state["table"][: len(contexts)]), "contexts": contexts}
        else:
            # PV-DBOW trains no input vectors for words, so its output vectors stand for them.
            arrays = {"table": contexts}
        arrays["keep"] = self.sampling.keep
        arrays["noise"] = self.sampling.draw_noise(1, INFERENCE_NOISE, seed=0).ravel()
        arrays["shape"] = np.array(Objective(self.window, self.negatives))
        return centred_encoder("paragraph", arrays, self.corpus)

    def extras(self) -> Arrays:
        """PV-DM's model holds its contexts already."""
        return {} if self.window else super().extras()
