import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from chatbot import ChatbotError
from chatbot.encoders.exported import cache, converting, quantizing
from chatbot.encoders.exported.cache import ExportedModel
from chatbot.encoders.exported.runners import EntailmentRunner, SentenceRunner

TEXTS = ["where is my order?", "refund", "where is my parcel?", "a very long text " * 200]


@pytest.fixture
def model(teacher, model_cache):
    return ExportedModel(str(teacher), SentenceRunner, download_megabytes=1)


def test_vectors_agree_with_sentence_transformers_alone_or_together(model, teacher):
    from sentence_transformers import SentenceTransformer

    original = SentenceTransformer(str(teacher))
    original.max_seq_length = 128
    model.install()
    vectors = model.open().vectors(TEXTS)
    np.testing.assert_allclose(vectors, original.encode(TEXTS, normalize_embeddings=True), atol=0.005)
    np.testing.assert_allclose(vectors, np.vstack([model.open().vectors([text]) for text in TEXTS]), atol=1e-6)


def test_relations_are_named_by_the_models_own_labels(entailer, model_cache):
    model = ExportedModel(str(entailer), EntailmentRunner, download_megabytes=1)
    model.install()
    (relation,) = model.open().relations([("where is my order?", "where is my parcel?")])
    assert relation.entailment > relation.neutral > relation.contradiction
    assert sum(relation) == pytest.approx(1)


def test_a_conversion_that_disagrees_with_the_original_is_not_kept(model, monkeypatch):
    monkeypatch.setattr(quantizing, "LARGEST_STEP", 1e-30)
    monkeypatch.setattr(quantizing, "ZERO_POINT", 0)
    with pytest.raises(ChatbotError, match="does not agree"):
        model.install()
    assert not [path for path in model.folder.parent.iterdir() if path.is_dir()]


@pytest.mark.parametrize("kept", [0, 1], ids=["emptied", "zeroed"])
def test_damage_is_noticed_and_installing_mends_it(model, kept):
    model.install()
    cache._opened.cache_clear()
    weights = model.folder / converting.WEIGHTS
    weights.write_bytes(bytes(kept * weights.stat().st_size))
    with pytest.raises(ChatbotError, match=model.folder.name):
        model.open()
    model.install()
    assert model.is_ready()


def test_two_installers_convert_once(model, monkeypatch):
    calls, convert = [], converting.convert
    monkeypatch.setattr(converting, "convert", lambda *arguments: calls.append(convert(*arguments)))
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(model.install), pool.submit(model.install)]:
            job.result()
    assert len(calls) == 1
    assert model.is_ready()


def test_a_model_in_the_hubs_cache_is_not_fetched_again(teacher, model_cache, tmp_path, monkeypatch):
    cached, commit = tmp_path / "hub" / "models--maker--tiny", "0" * 40
    shutil.copytree(teacher, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.HfApi.repo_info", lambda *_, **__: pytest.fail("the hub was called"))
    model = ExportedModel("maker/tiny", SentenceRunner, download_megabytes=1)
    model.install()
    assert model.is_ready()
