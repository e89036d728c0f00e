"""Retrain a bot's encoder, or try another, and switch only if it measures better."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zlib import crc32

from chatbot.encoders import Encoder, encoder_of, load_encoder
from chatbot.encoders.base import TokenEncoder
from chatbot.encoders.folder import Model
from chatbot.errors import ChatbotError, require
from chatbot.evaluation.scoring import Case, Score, evaluate, read_cases
from chatbot.files import DATA
from chatbot.formats.logs.log import Log
from chatbot.formats.logs.reading import read_logs
from chatbot.knowledge import history
from chatbot.knowledge.entry import Answer, Entry
from chatbot.learning.exchanges import names_in, people_in
from chatbot.learning.vetting import owners_text
from chatbot.retrieval.engine import Engine, scratch_responder
from chatbot.retrieval.index import Index
from chatbot.retrieval.own_encoders import TUNING
from chatbot.retrieval.responder import Responder
from chatbot.text.corpus import sentences
from chatbot.text.normalize import exact_key
from chatbot.text.privacy import masked_line
from chatbot.text.privacy.rare_words import Census, RareWords
from chatbot.text.privacy.training_text import Turn, impersonal_lines

FEWEST_CASES, HELD_OUT = 20, 1000
CLEAR_GAIN = 3  # In `merit`; one lucky question gives 2.


@dataclass
class RetrainReport:
    """`old` and `new` are None when there was too little to compare on."""

    switched: bool
    reason: str
    old: Score | None = None
    new: Score | None = None
    notes: list[str] = field(default_factory=list)


def merit(score: Score) -> int:
    """Right first candidates, plus right answers, less wrong ones."""
    net_share = score.top1 + score.answered_right - score.answered_wrong
    return round(net_share * score.in_scope - (score.out_of_scope_answered or 0) * score.out_of_scope)


def _split(answers: Sequence[Answer]) -> tuple[list[Entry], list[Case]]:
    """Hold out phrasings by their hash, so that a later retrain is not tested on what an earlier one learned."""
    share = min(0.3, max(0.05, HELD_OUT / max(1, sum(len(answer.phrasings) for answer in answers))))
    entries, cases = [], []
    for answer in answers:
        first = exact_key(answer.phrasings[0])
        held = {
            key: p for p in answer.phrasings if (key := exact_key(p)) != first and crc32(key.encode()) < share * 2**32
        }
        entries.append(Entry(answer.text, [p for p in answer.phrasings if exact_key(p) not in held]))
        cases += [Case(phrasing, answer.text) for phrasing in held.values()]
    return entries, cases


def _conversations(logs: Sequence[Log]) -> Iterator[list[Turn]]:
    for log in logs:
        # The bot's own log does not tell visitors apart, so each day stands for one.
        yield [(time.partition("T")[0], masked_line(question)) for question, _, _, time in log.own]
        shared = names_in(log, []) if log.other_names else None
        for dialogue in log.dialogues:
            names, people = shared or names_in(log, dialogue), people_in(dialogue)
            yield [(people[message.speaker], masked_line(message.text, names)) for message in dialogue]


def _trainable(entries: Sequence[Entry], answers: Sequence[Answer]) -> dict[str, list[str]]:
    """Each answer's phrasings. Learned ones lose their rare words, which a review may have let through."""
    learned = {phrasing for answer in answers for phrasing in answer.learned}
    rare, census, groups = RareWords(owners_text(answers)), Census(), dict[str, list[str]]()
    for phrasing in learned:
        census.add(phrasing, phrasing)
    for entry in entries:
        texts = (rare.dropped_from(p, census.shared) if p in learned else p for p in entry.questions)
        groups.setdefault(entry.answer, []).extend(filter(None, texts))
    return {answer: texts for answer, texts in groups.items() if texts}


def _on_raw_text(model: Model, lines: list[str], device: str) -> Model | None:
    """More of the model's own unsupervised training."""
    from chatbot.training.run import train
    from chatbot.training.settings import Settings

    with tempfile.TemporaryDirectory() as folder:
        model.write(start := Path(folder, "start"))
        Path(folder, "logs.txt").write_bytes("\n".join(lines).encode())
        settings = Settings(
            "skipthought" if model.kind == "gru" else "sgns",
            start=str(start),
            epochs=2 if model.kind == "gru" else None,
        )
        return train(settings, [Path(folder, "logs.txt")], Path(folder, "out"), device=device)


def _tuned(
    bot: Responder, entries: list[Entry], answers: Sequence[Answer], logs: Sequence[Log], device: str, notes: list[str]
) -> Iterator[Encoder]:
    from chatbot.training.finetune import finetune

    assert isinstance(bot.encoder, TokenEncoder)
    starts = [bot.encoder.model]
    if logs and starts[0].training.get("model") == "distill":
        notes.append("The logs' raw text was not used: that stage is only for encoders trained without a teacher.")
    elif logs:
        try:
            lines = list(impersonal_lines(partial(iter, list(_conversations(logs))), owners_text(answers)))
            starts += filter(None, [_on_raw_text(starts[0], lines, device)])
        except ChatbotError:
            notes.append("The logs have too little running text to train on.")
    groups = [list(map(bot.clean, texts)) for texts in _trainable(entries, answers).values()]
    background = [
        " ".join(line.split()[:12]) for line in sentences([DATA / "reference.txt", DATA / "corpus.txt"]) if line
    ]
    for start in starts:
        yield encoder_of(finetune(start, groups, background, device))


def retrain(engine: Engine, log_paths: list[Path], test: Path | None, other: str | None, device: str) -> RetrainReport:
    logs, cases, notes = read_logs(log_paths), read_cases(test) if test else None, list[str]()
    with engine.responder() as bot:
        answers = [answer for answer in bot.store.answers() if not answer.details.context_only]
    if not other:
        require("train", "Retraining")
        if not isinstance(bot.encoder, TokenEncoder) or bot.encoder.model.kind == "paragraph":
            raise ChatbotError("this bot's encoder cannot be tuned; `chatbot train distill` makes one that can")
    challenger = load_encoder(other) if other else None
    entries, held_out = (
        ([Entry(answer.text, answer.phrasings) for answer in answers], cases) if cases else _split(answers)
    )
    if challenger and not cases and len(held_out) < FEWEST_CASES:
        # Nothing is trained, so every phrasing can be left out in turn.
        entries, held_out = [Entry(answer.text, answer.phrasings) for answer in answers], []
    count = sum(bool(case.answer) for case in held_out) or sum(
        len(e.questions) for e in entries if challenger and len(e.questions) > 1
    )
    if count < FEWEST_CASES or len(entries) < 2:
        return RetrainReport(
            False,
            f"Too little to compare on: {count} questions, and it takes {FEWEST_CASES}. Add phrasings, or give "
            "--test FILE. The encoder is unchanged.",
        )

    def measure(encoder: Encoder) -> tuple[Score, Encoder, Index]:
        trial = scratch_responder(entries, encoder, bot.index, bot.settings.synonyms, bot.settings.caution)
        return evaluate(trial, held_out or None, str(test)), encoder, trial.index

    old = measure(bot.encoder)[0]
    new, encoder, index = max(
        map(measure, [challenger] if challenger else _tuned(bot, entries, answers, logs, device, notes)),
        key=lambda found: merit(found[0]),
    )
    if new.top1 < old.top1 or merit(new) - merit(old) < CLEAR_GAIN:
        return RetrainReport(False, "The new encoder is not clearly better, so the old one stays.", old, new, notes)
    action = f"retrain with {Path(other).name}:" if other else TUNING
    summary = f"{action} top-1 {old.top1:.1%} to {new.top1:.1%}"
    with engine.editing() as edit, history.recording(edit.store, summary):
        engine.encoders.adopt(edit.store, encoder, other)
        edit.vectors_from = index
    return RetrainReport(
        True, "The new encoder is better, and the bot now uses it. `chatbot undo` goes back.", old, new, notes
    )
