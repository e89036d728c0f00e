"""Each of the other models' updates, against autograd or a plain reference."""

import subprocess
from collections import Counter

import numpy as np
import pytest
import torch
from conftest import TORCHRUN
from scipy import sparse
from torch.nn import functional

from chatbot.encoders import load_encoder
from chatbot.encoders.folder import read_model
from chatbot.evaluation.language_model import NextWord
from chatbot.text.phrases import Joins, pair_keys
from chatbot.training import cooccurrence, glove_plus, nplm
from chatbot.training.kernels import glove_cpu, glove_torch, prediction_cpu, prediction_torch
from chatbot.training.kernels.prediction import Examples, Paths, direct_paths, huffman_paths
from chatbot.training.lsa import Lsa, multiply_in_torch
from chatbot.training.run import train
from chatbot.training.settings import Settings

COUNTS = np.arange(40, 0, -1) ** 2


@pytest.fixture
def random():
    return np.random.default_rng(0)


def autograd_prediction(inputs, outputs, examples, paths, separately, lr):
    ids, sentences, reach, paragraphs, noise = examples
    for at, word in enumerate(ids):
        near = [ids[j] for j in range(len(ids)) if 0 < abs(j - at) <= reach[at] and sentences[j] == sentences[at]]
        near += [paragraphs[at]] if paragraphs[at] >= 0 else []
        own = slice(paths.lengths[word])
        targets, labels = [*paths.targets[word, own], *noise[at]], [*paths.labels[word, own], *0.0 * noise[at]]
        for rows in [[row] for row in near] if separately else [near] * bool(near):
            scores = outputs[torch.tensor(targets)] @ inputs[torch.tensor(rows)].mean(dim=0)
            loss = functional.binary_cross_entropy_with_logits(scores, torch.tensor(labels).float(), reduction="sum")
            to_inputs, to_outputs = torch.autograd.grad(loss, [inputs, outputs])
            inputs.data -= lr * len(rows) * to_inputs
            outputs.data -= lr * to_outputs


@pytest.mark.parametrize(
    ("separately", "tree", "window", "paragraph"),
    [(False, False, 3, -1), (False, True, 3, -1), (True, True, 3, -1), (False, False, 3, 40), (False, False, 0, 40)],
    ids=["cbow", "cbow-tree", "skipgram-tree", "pv-dm", "pv-dbow"],
)
def test_prediction_kernels_match_autograd(random, separately, tree, window, paragraph):
    paths, tables = huffman_paths(COUNTS) if tree else direct_paths(40), random.normal(0, 0.3, (2, 41, 32)).astype("f")
    columns = (
        random.integers(40, size=30),
        np.cumsum(random.random(30) < 0.25),
        random.integers(0, window + 1, 30),
        np.full(30, paragraph),
    )
    noise = (columns[0][:, None] + np.array([] if tree else [3, 7, 11, 30])) % 40
    examples = Examples(*(array.astype(np.int32) for array in (*columns, noise)))
    expected, on_torch = [torch.tensor(table, requires_grad=True) for table in tables], torch.tensor(tables)
    autograd_prediction(*expected, examples, paths, separately, 0.1)
    prediction_torch.train(
        *on_torch, Examples(*map(torch.tensor, examples)), Paths(*map(torch.tensor, paths)), separately, 0.1, 0.1, 1
    )
    prediction_cpu.train(*tables, examples, paths, separately, 0.1, 0.1, 1)
    for found in (tables, on_torch):
        np.testing.assert_allclose(found, torch.stack(expected).detach(), atol=1e-4)


def test_the_huffman_tree_is_a_distribution_with_short_paths_for_common_words(random):
    paths, chance = huffman_paths(COUNTS), random.random(39)
    steps = np.where(paths.labels, chance[paths.targets], 1 - chance[paths.targets])
    assert np.where(np.arange(steps.shape[1]) < paths.lengths[:, None], steps, 1).prod(axis=1).sum() == pytest.approx(1)
    assert (np.diff(paths.lengths) >= 0).all()


def test_glove_kernels_match_torchs_adagrad(random):
    table = random.normal(0, 0.3, (10, 9)).astype("f")
    cells = (
        random.integers(5, size=30, dtype=np.int32),
        random.integers(5, 10, 30, np.int32),
        *random.random((2, 30), "f"),
    )
    expected, on_torch = torch.tensor(table, requires_grad=True), torch.tensor(table)
    optimizer = torch.optim.Adagrad([expected], 0.05, initial_accumulator_value=1)
    for row, column, target, weight in zip(*(part.tolist() for part in cells), strict=True):
        optimizer.zero_grad()
        (
            weight
            / 2
            * (expected[row, :-1] @ expected[column, :-1] + expected[row, -1] + expected[column, -1] - target) ** 2
        ).backward()
        optimizer.step()
    glove_torch.train(on_torch, torch.ones(10, 9), *map(torch.tensor, cells), 0.05, 1)
    glove_cpu.train(table, np.ones_like(table), *cells, 0.05)
    np.testing.assert_allclose([table, on_torch.numpy()], [expected.detach().numpy()] * 2, atol=1e-4)


def test_cooccurrence_is_weighted_by_distance_within_a_sentence(random):
    tokens, expected = random.integers(-1, 6, 300, np.int32), np.zeros((6, 6))
    for at in range(300):
        for other in range(max(0, at - 3), at):
            if (tokens[other : at + 1] >= 0).all():
                expected[tokens[at], tokens[other]] += 1 / (at - other)
    np.testing.assert_allclose(cooccurrence.count_pairs(tokens, 6, 3).toarray(), expected + expected.T, rtol=1e-5)


def test_counting_in_shards_gives_the_same_decomposition(corpus, tmp_path, monkeypatch):
    settings = Settings("lsa", dim=4, words=True, matrix="window", epochs=8)
    whole = train(settings, [corpus], tmp_path / "whole").arrays["table"]
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_READ", 5000)
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_SHARD", 20_000)
    np.testing.assert_allclose(
        np.abs(train(settings, [corpus], tmp_path / "parts").arrays["table"]), np.abs(whole), atol=1e-2
    )


@pytest.mark.parametrize("matrix", ["document", "window"])
def test_lsa_finds_the_singular_values(corpus, tmp_path, monkeypatch, matrix):
    parts = {}
    monkeypatch.setattr(
        Lsa, "read_part", lambda self, number, real=Lsa.read_part: parts.setdefault(number, real(self, number))
    )
    table = train(Settings("lsa", dim=5, words=True, matrix=matrix, epochs=12), [corpus], tmp_path / "model").arrays[
        "table"
    ]
    expected = np.linalg.svd(sparse.vstack(list(parts.values())).toarray(), compute_uv=False)[:5]
    np.testing.assert_allclose((table**2).sum(axis=0), expected, rtol=0.01)


def test_lsas_gpu_product_equals_scipys(random):
    part, basis = sparse.csr_array(random.random((5, 7), "f").round()), random.random((7, 3), "f")
    np.testing.assert_allclose(multiply_in_torch(part, basis, "cpu"), part.T @ (part @ basis), rtol=1e-5)


def test_glove_plus_fills_only_a_rare_words_empty_cells():
    spelt = functional.normalize(torch.tensor([[1, 0], [1, 0.01], [0, 1.0]]))
    counts = sparse.csr_array(np.array([[0, 50, 100], [0, 0, 2], [7, 0, 0]], "f"))
    filled = glove_plus.filled(counts, glove_plus.structure_matrix(spelt, np.array([1, 2])))
    np.testing.assert_allclose(filled.toarray(), [[0, 50, 100], [0, 50 * 0.0354, 2], [7, 0, 0]], rtol=1e-3)


def test_phrases_join_from_the_left_without_overlap():
    joins = Joins(pair_keys(np.array([1, 1]), np.array([1, 2])), np.array([8, 9]))
    assert joins.apply(np.array([1, 1, 1, 2, 1, -1, 2, 1, 1, 2])).tolist() == [8, 9, 1, -1, 2, 8, 2]


def test_phrases_are_found_in_passes_and_applied_when_encoding(random, tmp_path):
    lines = [
        " ".join(f"w{n}" for n in random.integers(300, size=20)) + " new york city" * (at % 50 == 0)
        for at in range(2000)
    ]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    train(Settings("cbow", dim=8, phrases=True, epochs=1), [tmp_path / "text.txt"], tmp_path / "model")
    model = read_model(tmp_path / "model")
    (ids,) = model.tokenizer.encode(["w1 New York City"])
    assert [model.tokenizer.vocabulary[token] for token in ids] == ["w1", "new_york_city"]
    assert model.arrays["counts"][ids[1]] == 40


def test_nplm_examples_stay_inside_their_sentence():
    assert nplm.examples(np.array([1, 2, -1, -2, 3, -1]), 9, 2).tolist() == [
        [9, 9, 1],
        [9, 1, 2],
        [1, 2, 9],
        [9, 9, 3],
        [9, 3, 9],
    ]


SLICED = """
import numpy as np, torch
from chatbot.training.nplm import LanguageModel
torch.distributed.init_process_group("gloo")
rank, batch = torch.distributed.get_rank(), np.random.default_rng(0).integers(11, size=(20, 3))
models = [torch.manual_seed(0) and LanguageModel(np.arange(11), 4, 2, 5, True, *place) for place in ((0, 1), (rank, 2))]
whole, part = models
own = slice(6 * rank, 6 * rank + 6)
whole.output.weight.data[:] = torch.randn(11, 13, generator=torch.Generator().manual_seed(1))
part.table.load_state_dict(whole.table.state_dict())
part.hidden.load_state_dict(whole.hidden.state_dict())
part.output.weight.data[: 6 - rank] = whole.output.weight.data[own]
joined = whole.table(torch.tensor(batch[:, :2])).flatten(1)
scores = whole.output(torch.cat([whole.hidden(joined).tanh(), joined], 1))
losses = torch.nn.functional.cross_entropy(scores, torch.tensor(batch[:, 2])), part(batch)
torch.testing.assert_close(*losses)
sum(losses).backward()
for (name, one), two in zip(whole.named_parameters(), part.parameters()):
    torch.testing.assert_close(*((one.grad[own], two.grad[: 6 - rank]) if "output" in name else (one.grad, two.grad)))
print("equal", flush=True)
torch.distributed.barrier()
"""


def test_two_nplm_processes_give_the_gradients_of_one(tmp_path):
    (tmp_path / "sliced.py").write_text(SLICED)
    done = subprocess.run([*TORCHRUN, "sliced.py"], capture_output=True, text=True, timeout=200)
    assert done.stdout.count("equal") == 2, done.stderr


@pytest.mark.parametrize("options", [[], ["--direct"]])
def test_nplm_predicts_the_next_word(cli, tmp_path, options):
    (tmp_path / "text.txt").write_text("the cat sat on the mat\na dog sat by a door\n" * 300)
    cli("train", "nplm", "text.txt", "--words", "--dim", 16, "--out", "model", *options)
    assert [cli("vectors", "next", "model", text, "-n", 1).out.split()[1] for text in ("The cat sat", "a dog sat")] == [
        "on",
        "by",
    ]
    assert NextWord(read_model(tmp_path / "model")).after("a dog sat by a door", 1)[0][0] == "</s>"


@pytest.mark.parametrize("mode", ["dm", "dbow"])
def test_paragraph_vectors_are_repeatable_and_follow_the_topic(random, tmp_path, mode):
    lines = [" ".join(f"w{n}" for n in random.integers(30, size=12) + 30 * (at % 3)) for at in range(900)]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    train(
        Settings("paragraph", dim=16, words=True, mode=mode, sample=0, epochs=10),
        [tmp_path / "text.txt"],
        tmp_path / "model",
    )
    vectors = load_encoder(tmp_path / "model").encode(lines[:60])
    np.testing.assert_allclose(load_encoder(tmp_path / "model").encode(lines[7:8])[0], vectors[7], atol=1e-5)
    nearest = (vectors @ vectors.T - 2 * np.eye(60)).argmax(axis=1)
    assert Counter(nearest % 3 == np.arange(60) % 3)[True] >= 57
