"""From corpus files to a model folder."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import numpy as np
import safetensors.numpy

from chatbot.encoders import MANIFEST, model_folder
from chatbot.encoders.folder import Arrays, Model, read_model, write_arrays
from chatbot.errors import ChatbotError, require
from chatbot.files import delete, replacing
from chatbot.text.corpus import corpus_files
from chatbot.text.tokenizers import Words
from chatbot.training.cluster import Cluster, pick_device
from chatbot.training.loop import fit
from chatbot.training.plot import line_chart
from chatbot.training.settings import Settings
from chatbot.training.trainer import Job, Trainer
from chatbot.training.workspace import Workspace, describe_run

EXTRAS = "training.safetensors"


# A model's module and class. It is imported on demand, since torch and numba each take a second or more.
MODELS = {
    "sgns": ("sgns", "SkipGram"),
    "skipthought": ("skipthought", "SkipThought"),
    "distill": ("distill", "Distillation"),
    "cbow": ("cbow", "Cbow"),
    "glove": ("glove", "Glove"),
    "glove++": ("glove_plus", "GlovePlus"),
    "lsa": ("lsa", "Lsa"),
    "nplm": ("nplm", "Nplm"),
    "paragraph": ("paragraph", "ParagraphVectors"),
}


def trainer_of(settings: Settings) -> type[Trainer]:
    if settings.model not in MODELS:
        raise ChatbotError(f"there is no model {settings.model!r}; choose from {', '.join(MODELS)}")
    is_tree_skip_gram = (settings.model, settings.loss) == ("sgns", "hierarchical")
    module, name = ("cbow", "HierarchicalSkipGram") if is_tree_skip_gram else MODELS[settings.model]
    return getattr(import_module(f"chatbot.training.{module}"), name)


def _check_output(out: Path, force: bool) -> None:
    if (out / MANIFEST).exists():
        if not force:
            raise ChatbotError(f"{out}: a model is already there; choose another --out, or add --force to replace it")
    elif out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise ChatbotError(f"{out}: exists and is not a model folder; choose another --out")


def _starting_point(settings: Settings) -> tuple[Model | None, Arrays | None]:
    if not settings.start:
        return None, None
    folder = model_folder(settings.start)
    model = read_model(folder)
    if settings.dim not in (None, model.dim):
        raise ChatbotError(f"--dim {settings.dim}: {settings.start} has {model.dim} dimensions; leave --dim out")
    if (settings.words or settings.phrases) and not isinstance(model.tokenizer, Words):
        raise ChatbotError(f"{settings.start} was trained on pieces; leave out --words and --phrases")
    try:
        return model, safetensors.numpy.load_file(folder / EXTRAS) if (folder / EXTRAS).exists() else None
    except safetensors.SafetensorError:
        raise ChatbotError(f"{folder}: damaged model: {EXTRAS} cannot be read") from None


def train(
    settings: Settings,
    corpus: Sequence[Path],
    out: Path,
    *,
    device: str = "auto",
    threads: int | None = None,
    resume: bool = False,
    force: bool = False,
    labels: Path | None = None,
) -> Model | None:
    """Train and write a model. Under `torchrun`, only the first process gets it back.

    `labels` is a folder that keeps a teacher's labels for later runs.
    """
    require("train", "Training")
    trainer_type = trainer_of(settings)
    files = corpus_files(corpus)
    _check_output(out, force)
    start, start_extras = _starting_point(settings)
    with closing(Cluster(pick_device(device))) as cluster:
        cluster.threads = threads or cluster.threads
        workspace, run = Workspace(out, cluster.node), describe_run(settings, files, cluster.size)
        workspace.check(run, resume, force)
        cluster.add_up(0)
        try:
            if cluster.leads_node and not (resume and workspace.record.exists()):
                workspace.prepare(run, files, settings, start.tokenizer if start else None)
            cluster.add_up(0)
            job = Job(
                settings,
                files,
                workspace.corpus(),
                cluster,
                workspace.folder,
                labels or workspace.folder / "labels",
                start,
                start_extras,
            )
            model = _fit_and_write(trainer_type(job), workspace, out)
        except (ChatbotError, OSError) as error:
            if cluster.leads_node and not workspace.checkpoint.exists() and not (workspace.folder / "labels").exists():
                delete(workspace.folder)
            if isinstance(error, OSError):
                raise ChatbotError(f"{workspace.folder}: cannot write: {error.strerror or error}") from error
            raise
        cluster.add_up(0)
        if cluster.leads_node:
            delete(workspace.folder)
        return model


def _fit_and_write(trainer: Trainer, workspace: Workspace, out: Path) -> Model | None:
    job, position = trainer.job, fit(trainer, workspace)
    with np.errstate(all="ignore"):
        model, extras = trainer.export(), trainer.extras()
    if not all(np.isfinite(array).all() for array in model.arrays.values()):
        raise ChatbotError("training diverged in the last epoch; start over with a lower --lr")
    if job.cluster.rank:
        return None
    model.training = {
        **{name: value for name, value in asdict(job.settings).items() if value is not None},
        "start": job.settings.start and Path(job.settings.start).name,
        "dim": model.dim,
        "epochs": trainer.epochs,
        "tokens": job.corpus.total,
        "seconds": round(position.seconds, 3),
        "loss": round(position.losses[-1][1], 4),
        "held_out_loss": round(position.held_out[-1][1], 4) if position.held_out else None,
    }
    with replacing(out) as draft:
        model.write(draft)
        if extras:
            write_arrays(draft / EXTRAS, extras)
        curves = {"training": position.losses, "held out": position.held_out}
        (draft / "loss.svg").write_text(line_chart(curves, "epochs", "loss"), encoding="utf-8")
    return model
