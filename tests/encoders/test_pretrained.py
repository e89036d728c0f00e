import json
import shutil

import pytest

from chatbot import Bot, ChatbotError
from chatbot.encoders import load_encoder


def test_a_sentence_transformers_model_serves_with_its_prompt(teacher, faq, tmp_path):
    shutil.copytree(teacher, tmp_path / "model")
    Bot.open("bot", create=True).load(faq, encoder="model")
    shutil.rmtree("model")
    assert Bot.open("bot").ask("do i return an item how").candidates[0].answer == "Use the prepaid label."
    assert load_encoder(teacher).prompt == "the "


def test_a_models_own_code_is_never_run(teacher, tmp_path):
    shutil.copytree(teacher, model := tmp_path / "model")
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: pass\n")
    modules = json.loads((model / "modules.json").read_text())
    modules[0]["type"] = "own.Module"
    (model / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ChatbotError):
        load_encoder(model)
    assert not (tmp_path / "ran").exists()
