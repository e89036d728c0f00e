"""Skip-gram (Mikolov et al. 2013): each word predicts its neighbours.

Departures, with negative sampling: a tile of running words shares one draw of noise words, and neighbours are weighted
by closeness in place of a randomly shrunk window. `kernels/sgns/reference.py` has the update.
"""

from chatbot.training.data.running_text import open_corpus
from chatbot.training.loop.job import Job
from chatbot.training.models.sgns_settings import TREE_LR, SkipGramSettings
from chatbot.training.models.shared.word_examples import Predictors
from chatbot.training.models.shared.word_losses import LOSSES, Loss
from chatbot.training.models.shared.word_settings import WORD2VEC_LR
from chatbot.training.models.shared.word_trainer import WordModel, WordTrainer

STABLE_LOAD = 55  # Past this many weighted noise words for a word, a tile's full step overshoots.


def _default_lr(window: int, loss: Loss) -> float:
    if not loss.negatives:
        return TREE_LR
    return WORD2VEC_LR * min(1, STABLE_LOAD / ((window + 1) * loss.negatives))


def skip_gram(settings: SkipGramSettings, job: Job) -> WordTrainer:
    corpus = open_corpus(settings, job)
    loss = LOSSES[settings.loss](settings, corpus.counts)
    model = WordModel(Predictors(settings.window, separately=True), loss, lr=_default_lr(settings.window, loss))
    return WordTrainer(model, settings, job, corpus)
