import json

import numpy as np

from chatbot.encoders.folder import read_model
from chatbot.training.recipe import stages


def test_the_recipe_builds_both_encoders(corpus, teacher, tmp_path):
    lines = [line for line in corpus.read_text().split("\n") if line]
    turns = json.dumps({"messages": [{"role": "user", "content": line} for line in lines]})
    for name in (name for names in stages.SOURCES.values() for name in names):
        (tmp_path / name).write_text(turns if name.endswith("jsonl") else "\n".join(lines))
    stages.build(tmp_path, tmp_path / "work", tmp_path / "out", stages.RECIPES["trial"], teacher=str(teacher))
    models = [read_model(tmp_path / "out" / name) for name in ("sgns", "skipthought")]
    assert [(model.kind, model.arrays["table"].dtype) for model in models] == [("average", np.int8), ("gru", np.int8)]
    assert {"the", "Bingley"} <= set((tmp_path / "out" / "english.txt").read_text().split())
