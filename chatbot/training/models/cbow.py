"""CBOW (Mikolov et al. 2013): the mean of a word's neighbours predicts it.

It departs from the paper as the word2vec program does: each neighbour gets the whole gradient of the mean.
"""

from chatbot.training.data.running_text import open_corpus
from chatbot.training.loop.job import Job
from chatbot.training.models.cbow_settings import CbowSettings
from chatbot.training.models.shared.word_examples import Predictors
from chatbot.training.models.shared.word_losses import LOSSES
from chatbot.training.models.shared.word_trainer import WordModel, WordTrainer


def cbow(settings: CbowSettings, job: Job) -> WordTrainer:
    corpus = open_corpus(settings, job)
    model = WordModel(Predictors(settings.window), LOSSES[settings.loss](settings, corpus.counts))
    return WordTrainer(model, settings, job, corpus)
