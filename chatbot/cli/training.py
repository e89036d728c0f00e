"""train."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

from chatbot.cli.common import DeviceOption, ForceOption, notice
from chatbot.files import DATA

SWITCHES = ("--words", "--phrases", "--direct", "--public", "--resume", "--force", "--help")


def train(
    model: Annotated[
        str, typer.Argument(help="sgns, skipthought, distill, cbow, glove, glove++, lsa, nplm or paragraph.")
    ],
    corpus: Annotated[list[Path], typer.Argument(help="Plain text or messages JSONL, compressed or not.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    dim: Annotated[int | None, typer.Option(help="Dimensions. Default: 128; 256 for distill.")] = None,
    window: Annotated[int, typer.Option(help="Neighbours on each side.")] = 5,
    negatives: Annotated[int, typer.Option(help="Noise words for each neighbour.")] = 5,
    epochs: Annotated[int | None, typer.Option(help="Default: more for a smaller corpus.")] = None,
    min_count: Annotated[int, typer.Option(help="With --words, drop rarer words.")] = 5,
    sample: Annotated[float, typer.Option(help="Subsample words commoner than this; 0 keeps all.")] = 1e-4,
    lr: Annotated[float | None, typer.Option(help="The learning rate. Default: the model's own.")] = None,
    words: Annotated[bool, typer.Option("--words", help="Whole words in place of pieces.")] = False,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Whole words, with pairs such as new_york joined.")
    ] = False,
    pieces: Annotated[int | None, typer.Option(help="Most pieces. Default: 1,000 to 24,000, by corpus size.")] = None,
    hidden: Annotated[int | None, typer.Option(help="The size of a network's state. Default: --dim.")] = None,
    teacher: Annotated[
        str | None, typer.Option(help="distill: a sentence-transformers model. Default: all-mpnet-base-v2.")
    ] = None,
    student: Annotated[str | None, typer.Option(help="distill: skipthought (the default) or sgns.")] = None,
    pairs: Annotated[int | None, typer.Option(help="distill: rows for hashed pairs of tokens.")] = None,
    loss: Annotated[str | None, typer.Option(help="sgns and cbow: negative (the default) or hierarchical.")] = None,
    matrix: Annotated[str | None, typer.Option(help="lsa: document (the default) or window.")] = None,
    mode: Annotated[str | None, typer.Option(help="paragraph: dbow (the default) or dm.")] = None,
    direct: Annotated[
        bool, typer.Option("--direct", help="nplm: connect the words straight to the output too.")
    ] = False,
    decay: Annotated[float | None, typer.Option(help="nplm: weight decay. Default: 0.05.")] = None,
    public: Annotated[
        bool, typer.Option("--public", help="The conversations are public: keep their names and rare words.")
    ] = False,
    start: Annotated[str | None, typer.Option("--from", help="Start from this model, and keep its tokenizer.")] = None,
    seed: Annotated[int, typer.Option(help="With --threads 1 on a CPU, a seed always gives the same model.")] = 0,
    device: DeviceOption = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="Default: one a core.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from a stopped run's checkpoint.")] = False,
    force: ForceOption = False,
) -> None:
    """Train an encoder on your own text."""
    given = dict(locals())  # Each of the settings is a parameter above, under the same name.
    from chatbot.training import run
    from chatbot.training.settings import Settings

    settings = Settings(**{field.name: given[field.name] for field in fields(Settings)})
    try:
        trained = run.train(settings, corpus, out, device=device, threads=threads, resume=resume, force=force)
    except KeyboardInterrupt as stop:
        notice(str(stop) or "Stopped. Run the same command with --resume to go on.")
        raise typer.Exit(130) from None
    if trained:
        facts = trained.training
        rate = facts["tokens"] * facts["epochs"] / max(facts["seconds"], 1e-3)
        held_out = "" if facts["held_out_loss"] is None else f", held out {facts['held_out_loss']:.3f}"
        notice(
            f"Trained on {facts['tokens']:,} tokens × {facts['epochs']} in {facts['seconds']:.1f} s ({rate:,.0f} a "
            f"second); loss {facts['loss']:.3f}{held_out}."
        )
        notice(f"Wrote {out}. Try it: chatbot chat FILE --encoder {out}")
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        # All is written. Gloo's threads can still be freeing tensors as Python shuts down, which aborts the process.
        os._exit(0)


def with_defaults(model: str, arguments: list[str], out: Path) -> list[str]:
    """The command line for a training script: the bundled corpus and `out`, unless the user named others."""
    takes_value = [False, *(word.startswith("--") and "=" not in word and word not in SWITCHES for word in arguments)]
    has_corpus = any(
        not word.startswith("-") and not value for word, value in zip(arguments, takes_value, strict=False)
    )
    return ["train", model, "--out", str(out), *arguments, *([] if has_corpus else [str(DATA / "corpus.txt")])]
