"""Trained arrays as a sentence encoder that a bot can use."""

import numpy as np

from chatbot.encoders import encoder_of
from chatbot.encoders.folder import Arrays, Model
from chatbot.training.data.token_file import TokenFile, sentence_lists
from chatbot.training.loop.job import Job

UNSUPERVISED_LEXICAL_WEIGHT = 0.6  # These vectors match paraphrases poorly, so spelling gets most of the say.
CENTRE_TOKENS = 32_768
FEWEST_CENTRE_BLOCKS = 4
SMOOTHING = 1e-3  # The `a` of smooth inverse frequency.
UNSEEN_WEIGHT = 1e-3  # A row that was never trained is noise.


def sentence_encoder(kind: str, arrays: Arrays, corpus: TokenFile, lexical_weight: float) -> Model:
    model = Model(kind, corpus.tokenizer, {**arrays, "counts": corpus.counts}, lexical_weight)
    model.training["dim"] = model.dim
    return model


def centred_encoder(kind: str, arrays: Arrays, corpus: TokenFile) -> Model:
    """An unsupervised encoder, with the mean direction of its sentence vectors."""
    blocks = corpus.training[: max(FEWEST_CENTRE_BLOCKS, CENTRE_TOKENS // corpus.block_size)]
    uncentred = encoder_of(sentence_encoder(kind, arrays, corpus, UNSUPERVISED_LEXICAL_WEIGHT))
    centre = uncentred.encode_ids(sentence_lists(corpus.read(blocks))).mean(axis=0)
    return sentence_encoder(kind, {**arrays, "centre": centre}, corpus, UNSUPERVISED_LEXICAL_WEIGHT)


def averaging_encoder(table: np.ndarray, corpus: TokenFile, job: Job) -> Model:
    """The mean of unit word vectors, weighted by smooth inverse frequency (Arora et al. 2017)."""
    share = corpus.counts / corpus.total
    weight = SMOOTHING / (SMOOTHING + share) / np.maximum(np.linalg.norm(table, axis=1), 1e-9)
    if not job.start:
        weight[share == 0] *= UNSEEN_WEIGHT
    return centred_encoder("average", {"table": table, "weight": weight.astype(np.float32)}, corpus)
