"""Convert a transformer's safetensors to a quantized ONNX graph, and check that against the original."""

import json
import shutil
import warnings
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from chatbot.encoders.exported.quantizing import quantize
from chatbot.encoders.exported.runners import (
    CHECK,
    FATAL_ONLY,
    GRAPH,
    INPUT,
    MOST_TOKENS,
    TOKENIZER,
    Entailment,
    Runner,
)

OPSET = 17
WEIGHTS = f"{GRAPH}.weights"  # Apart from the graph, so that they are mapped into memory, not parsed.
# Of several lengths, since tracing can fix a length in the graph unnoticed.
SAMPLES = [
    ("Refund?", "Can I get my money back?"),
    ("How do I turn on two-step sign-in?", "How do I turn off two-step sign-in?"),
    ("Is the café open on 1 May, and does it take cards?", "Where is my parcel?"),
    ("Orders over $50 ship free within three working days. " * 20, "Large orders ship free."),
]


class _MeanPooling(torch.nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.network = _network(AutoModel, source)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=ids).last_hidden_state.mean(dim=1)


class _Classifying(torch.nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.network = _network(AutoModelForSequenceClassification, source)
        self.columns = [self.network.config.label2id[label] for label in Entailment._fields]

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=ids).logits.softmax(dim=1)[:, self.columns]


def _network(loader: Any, source: Path) -> Any:
    return loader.from_pretrained(source, use_safetensors=True, trust_remote_code=False, attn_implementation="eager")


def _trace(original: torch.nn.Module, ids: torch.Tensor, graph: Path) -> None:
    axes = {INPUT: {0: "texts", 1: "tokens"}}
    torch.onnx.export(
        original, (ids,), str(graph), input_names=[INPUT], dynamic_axes=axes, opset_version=OPSET, dynamo=False
    )


def _fold_constants(graph: Path, folded: Path) -> None:
    """DeBERTa would otherwise project its whole table of positions in every layer of every run."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath, options.log_severity_level = str(folded), FATAL_ONLY
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _write_graph(original: torch.nn.Module, ids: torch.Tensor, folder: Path) -> None:
    traced, folded = folder / "traced.onnx", folder / "folded.onnx"
    _trace(original, ids, traced)
    _fold_constants(traced, folded)
    traced.unlink()
    model = onnx.load(folded)
    folded.unlink()
    quantize(model)
    onnx.save(model, folder / GRAPH, save_as_external_data=True, location=WEIGHTS)
    shutil.copymode(folder / GRAPH, folder / WEIGHTS)  # onnx would let only this user read them.


def convert(source: Path, folder: Path, runner: type[Runner]) -> None:
    """Write to a new folder what `runner` opens."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    folder.mkdir()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():  # The check below covers what the tracer warns of.
        original = (_Classifying(source) if runner.reads_pairs else _MeanPooling(source)).eval()
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
        samples: list[Any] = SAMPLES if runner.reads_pairs else [text for pair in SAMPLES for text in pair]
        tokens = list(map(torch.tensor, tokenizer(samples, truncation=True, max_length=MOST_TOKENS)["input_ids"]))
        expected = [original(ids[None]).flatten().tolist() for ids in tokens]
        _write_graph(original, tokens[0].repeat(2, 1), folder)
    (folder / CHECK).write_text(json.dumps({"samples": samples[:1], "expected": expected[:1]}), encoding="utf-8")
    runner(folder).check(samples, expected)
