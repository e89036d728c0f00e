"""Tune an encoder on a bot's phrasings, so that those of one answer lie together."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.encoders import encoder_of
from chatbot.encoders.base import MAX_TOKENS, unit
from chatbot.encoders.folder import Model
from chatbot.training.cluster import pick_device
from chatbot.training.descent import Descent
from chatbot.training.networks import AverageNetwork, GruNetwork, Padded, pad_lists
from chatbot.training.noise import spoil
from chatbot.training.progress import Bar

SCALE = 12.0
LR, TABLE_LR = 1e-3, 5e-3
BATCH = 64
EPOCHS, MOST_EXAMPLES = 10, 200_000
# The pull back to the old vectors. Without it every question, in scope or not, is drawn to some answer.
ANCHOR = 1.0
MOST_ANSWERS = 4096


class Classifier(nn.Module):
    """A cosine softmax against a learned vector for each answer."""

    def __init__(self, encoder: AverageNetwork, centres: np.ndarray) -> None:
        super().__init__()
        self.encoder, self.centres = encoder, nn.Parameter(torch.from_numpy(centres))

    def forward(self, batch: tuple[Padded, np.ndarray, np.ndarray]) -> Tensor:
        """A label of -1 marks text that has no answer, and is only anchored."""
        vectors, labels, before = (
            functional.normalize(self.encoder(batch[0]).float()),
            *map(self.encoder.place, batch[1:]),
        )
        scores = SCALE * vectors @ functional.normalize(self.centres).T
        drift = 1 - (vectors * before).sum(dim=1)
        return (
            functional.cross_entropy(scores.float(), labels, ignore_index=-1, reduction="none") + ANCHOR * drift
        ).mean()


def network_of(model: Model, sparse: bool) -> AverageNetwork:
    """The model in torch. Token weights go into the table; a `centre` is left out."""
    arrays = {name: model.floats(name) for name in model.arrays if not name.endswith("_scale")}
    if "weight" in arrays:
        table = arrays["table"] * arrays["weight"][:, None]
        table -= np.average(table, axis=0, weights=arrays["counts"] + 1e-9)
        arrays["table"] = table * (0.1 / table.std())
    shape = (len(arrays["table"]), model.dim, len(arrays.get("pairs", ())), sparse)
    network = (
        GruNetwork(*shape, arrays["ahead.weight_hh_l0"].shape[1]) if model.kind == "gru" else AverageNetwork(*shape)
    )
    for name, array in network.arrays().items():
        array[:] = arrays[name]
    return network


def finetune(model: Model, groups: Sequence[Sequence[str]], background: Sequence[str], device: str = "auto") -> Model:
    """`groups` holds each answer's phrasings, and `background` other text, whose vectors should not move."""
    torch.manual_seed(0)
    device, random, dice = pick_device(device), np.random.default_rng(0), Random(0)
    network = network_of(model, sparse=device == "cpu")

    def current() -> Model:
        return Model(
            network.kind,
            model.tokenizer,
            {**network.arrays(), "counts": model.arrays["counts"]},
            model.lexical_weight,
            model.training,
        )

    groups = sorted(groups, key=len, reverse=True)[:MOST_ANSWERS]
    texts = [text for group in groups for text in group]
    labels = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    texts += dice.sample(list(background), min(len(background), len(texts) // 4))
    labels = np.pad(labels, (0, len(texts) - len(labels)), constant_values=-1)
    before = encoder_of(current()).encode(texts)
    centres = np.zeros((len(groups) + 1, model.dim), np.float32)
    np.add.at(centres, labels, before)
    classifier = Classifier(network, unit(centres[:-1])).to(device)
    descent, total, done = (
        Descent(classifier, LR, TABLE_LR, mixed=model.kind == "gru"),
        min(EPOCHS * len(texts), MOST_EXAMPLES),
        0,
    )
    with Bar("Tuning", total, "phrasings") as bar:
        while done < total:
            chosen = random.permutation(len(texts))[: total - done]
            spoilt = [spoil(texts[i], dice) if dice.random() < 0.2 else texts[i] for i in chosen]
            ids = [
                [t for t in tokens[:MAX_TOKENS] if len(tokens) < 4 or dice.random() > 0.1]
                for tokens in model.tokenizer.encode(spoilt)
            ]
            # Roughly by length: strict order would fill a batch with one answer's phrasings.
            order = np.argsort(np.array(list(map(len, ids))) * random.uniform(0.75, 1.25, len(ids)))
            batches = np.array_split(order, max(1, len(order) // int(np.clip(total // 400, 8, BATCH))))
            for batch in (batches[at] for at in random.permutation(len(batches))):
                done += len(batch)
                loss = descent.step(
                    classifier,
                    (pad_lists([ids[i] for i in batch]), labels[chosen[batch]], before[chosen[batch]]),
                    done / total,
                )
                bar.show(done, f"loss {loss:.3f}")
    return current().quantized()
