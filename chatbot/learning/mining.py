"""Turn chat logs into proposals."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from chatbot.files import collector_paused
from chatbot.formats.columns import asks
from chatbot.formats.logs.log import Log
from chatbot.formats.logs.reading import read_logs
from chatbot.knowledge import history, proposals
from chatbot.knowledge.entry import Answer, is_bare_verdict
from chatbot.knowledge.proposals import Proposal
from chatbot.knowledge.store import Store
from chatbot.learning import replies
from chatbot.learning.exchanges import Exchange, assign_roles, exchanges
from chatbot.learning.grouping import leaders
from chatbot.learning.vetting import accept_phrasings, owners_text
from chatbot.retrieval.engine import Engine
from chatbot.retrieval.index import Index
from chatbot.retrieval.responder import Responder
from chatbot.retrieval.segment import LONGEST_QUESTION, digests
from chatbot.text.english import FUNCTION_WORDS
from chatbot.text.normalize import exact_key, printable, squeeze, words
from chatbot.text.privacy import PLACEHOLDER, mask, masked_line
from chatbot.text.privacy.rare_words import Census, RareWords, terms_of
from chatbot.text.smalltalk import small_talk

SAME_REPLY, SAME_QUESTION, SAME_TOPIC, RELATED = 0.88, 0.85, 0.7, 0.35
STOCK_REPLY = 10
LONGEST_REPLY = 4000
_CARRIES_ON = re.compile(
    r"^\W*(?:yes|yeah|no|nope|ok|okay|sure|and|but|oh|hm+|wow|what about|how about)\b|\b(?:then|again|instead|too)\W*$"
    r"|^\W*(?:\w+(?:'t)? ){1,2}(?:they|that|he|she)\b",
    re.I,
)
_REQUEST = re.compile(r"[?？]|\b(?:i|we)(?:'d| would)? (?:want|need|like|can'?t|cannot|forgot|lost)\b", re.I)


@dataclass
class LearnReport:
    """`proposed` counts new proposals by kind; `pending`, all that await review."""

    messages: int = 0
    exchanges: int = 0
    already_read: int = 0
    proposed: Counter[str] = field(default_factory=Counter)
    accepted: int = 0
    held_back: int = 0
    pending: int = 0
    skipped: list[str] = field(default_factory=list)


def _unseen(store: Store, identities: list[str], report: LearnReport) -> list[bool]:
    """Which of a log's exchanges are new. Repeats within the log count, each under its own number."""
    times, numbered = Counter[str](), []
    for identity in identities:
        times[identity] += 1
        numbered.append(printable(f"{times[identity]} {identity}"))
    marks = digests(numbered).tolist()
    seen = proposals.mark_seen(store, marks)
    report.exchanges, report.already_read = report.exchanges + len(marks), report.already_read + len(seen)
    return [mark not in seen for mark in marks]


def _stands_alone(question: str, exchange: Exchange | None = None) -> bool:
    """Whether it could be asked of a bot by itself, unlike "Friday" or "yes, book it"."""
    content = [
        word for word in words(PLACEHOLDER.sub(" ", question)) if word not in FUNCTION_WORDS and not word.isdigit()
    ]
    if (
        not content
        or small_talk(PLACEHOLDER.sub(" ", question))
        or (question.isascii() and len(question.split()) < 2 and "?" not in question)
    ):
        return False
    if exchange is None or exchange.opening:
        return True
    is_request = _REQUEST.search(question) or asks(question)
    answers_agent = exchange.prompted and not question.endswith(("?", "？"))
    return bool(is_request) and not answers_agent and not _CARRIES_ON.search(question)


def _from_dialogues(bot: Responder, answers: dict[int, Answer], found: list[Exchange], file: str) -> Iterator[Proposal]:
    given = replies.match_replies(bot, answers, list({e.reply[:LONGEST_REPLY] for e in found if e.reply}))
    read: dict[tuple[str, int], tuple[str, bool]] = {}
    for exchange in found:
        if len(exchange.question) > LONGEST_QUESTION:
            continue
        question, raw = masked_line(exchange.question, exchange.names), exchange.reply[:LONGEST_REPLY]
        if (key := (raw, id(exchange.names))) not in read:
            reply = replies.substance(printable(mask(raw, exchange.names)))
            read[key] = reply, replies.informs(reply)
        reply, informs = read[key]
        evidence = [f"{file}: {question[:200]} → {squeeze(reply)[:200] or '(no answer)'}"]
        if raw in given and words(PLACEHOLDER.sub("", question)):
            number, verbatim = given[raw]
            alone = _stands_alone(question, exchange)
            # "Yes." fits any question, and a later turn may be half of one.
            sure = verbatim and (exchange.opening or alone) and not is_bare_verdict(answers[number].text)
            if sure or alone:
                yield Proposal(
                    "phrasing", [question], "", number, origin="log" if sure else "unsure", evidence=evidence
                )
        elif _stands_alone(question, exchange):
            yield Proposal(
                "answer" if informs else "unanswered", [question], reply if informs else "", evidence=evidence
            )


def _from_log(
    bot: Responder, answers: dict[int, Answer], log: Log, census: Census, report: LearnReport
) -> Iterator[Proposal]:
    report.messages += len(log.own) + sum(map(len, log.dialogues))
    report.skipped += [f"{log.path}: {line}" for line in log.skipped]
    found = list(exchanges(log))
    for exchange in found:
        census.add(exchange.person, exchange.question[:LONGEST_QUESTION])
    fresh = _unseen(bot.store, [exchange.identity for exchange in found], report)
    yield from _from_dialogues(bot, answers, [e for e, new in zip(found, fresh, strict=True) if new], log.path.name)
    # The bot's own answers prove nothing, and picks are queued as they happen; what it could not answer is news.
    picked = {question for question, kind, _, _ in log.own if kind == "picked"}
    fresh = _unseen(bot.store, [f"{time} {question}" for question, _, _, time in log.own], report)
    for (question, kind, _, _), new in zip(log.own, fresh, strict=True):
        if new and kind in ("suggest", "decline") and question not in picked and _stands_alone(question):
            yield Proposal("unanswered", [masked_line(question)], evidence=[f"{log.path.name}: the bot had no answer"])


def _merge(items: Sequence[Proposal], keys: Sequence[Hashable]) -> list[Proposal]:
    """Fold new proposals into the first with the same key. Stored ones come first, and stay apart."""
    firsts: dict[Hashable, Proposal] = {}
    kept = []
    for item, key in zip(items, keys, strict=True):
        if (first := firsts.setdefault(key, item)) is item or item.id:
            kept.append(item)
        else:
            first.absorb(item)
    return sorted(kept, key=lambda item: (not item.id, -item.count))


def _merge_alike(
    bot: Responder, items: list[Proposal], text: Callable[[Proposal], str], alike: float, topics: dict[str, int]
) -> list[Proposal]:
    items = _merge(items, [(exact_key(text(item)), topics.get(item.questions[0])) for item in items])
    if all(item.id for item in items):
        return items
    texts = list(map(text, items))
    # Texts that differ in a number say different things.
    numbers = [tuple(re.findall(r"\d+", f"{item.answer} {text(item)}")) if item.answer else () for item in items]
    return _merge(
        items,
        list(zip(leaders(bot, texts, alike), numbers, [topics.get(item.questions[0]) for item in items], strict=True)),
    )


def _subjects(bot: Responder, items: list[Proposal]) -> dict[str, int]:
    """A stock reply goes to all sorts of questions. Number those that are unlike the others given the same reply."""
    by_reply: dict[str, list[str]] = {}
    for item in items:
        by_reply.setdefault(exact_key(item.answer), []).append(item.questions[0])
    strays: dict[str, int] = {}
    for questions in (questions for questions in by_reply.values() if len(questions) >= STOCK_REPLY):
        groups = leaders(bot, questions, RELATED)
        usual = Counter(groups).most_common(1)[0][0]
        strays |= {question: group for question, group in zip(questions, groups, strict=True) if group != usual}
    return strays


def _queue(bot: Responder, answers: dict[int, Answer], new: list[Proposal]) -> list[Proposal]:
    """Merge repeats, with each other and with what is stored, rejections included. Return what must be written."""
    stored = proposals.pending_or_rejected(bot.store)
    before = {item.id: replace(item) for item in stored}
    known = {exact_key(phrasing) for answer in answers.values() for phrasing in answer.phrasings}
    kinds: dict[str, list[Proposal]] = {"phrasing": [], "answer": [], "unanswered": [], "wrong": []}
    for item in (
        *stored,
        *(item for item in new if item.kind == "answer" or exact_key(item.questions[0]) not in known),
    ):
        kinds[item.kind].append(item)
    phrasings = _merge(
        kinds["phrasing"], [(item.answer_id, exact_key(item.questions[0])) for item in kinds["phrasing"]]
    )
    answered = _merge_alike(bot, kinds["answer"], lambda item: item.answer, SAME_REPLY, _subjects(bot, kinds["answer"]))
    answered = _merge_alike(bot, answered, lambda item: item.questions[0], SAME_QUESTION, {})
    open_ = _merge(kinds["unanswered"], [exact_key(item.questions[0]) for item in kinds["unanswered"]])
    replied = zip(open_, bot.replies([item.questions[0] for item in open_]), strict=True) if new else []
    open_ = _merge_alike(
        bot,
        [item for item, reply in replied if item.id or reply.kind != "answer"],
        lambda item: item.questions[0],
        SAME_TOPIC,
        {},
    )
    return [item for item in (*phrasings, *answered, *open_) if item != before.get(item.id)]


def _note_shared_words(items: Sequence[Proposal], census: Census, answers: dict[int, Answer]) -> None:
    """The log is not kept, so each proposal remembers which of its words several people used."""
    rare = RareWords(owners_text(answers.values()))
    for item in items:
        terms = {term for question in item.questions for term in terms_of(question)}
        item.shared = tuple(sorted((terms & census.shared).union(item.shared)))
        if item.id is None and item.kind != "phrasing" and len(item.questions) > 1:
            # The first one is offered as the question to show, so it should be the least personal.
            item.questions.sort(key=lambda question: len(question) - len(rare.dropped_from(question, census.shared)))


def _accept(
    bot: Responder, answers: dict[int, Answer], changed: list[Proposal], report: LearnReport
) -> tuple[list[Proposal], Index | None]:
    """Return the proposals left to write. One that is taken leaves no copy of its words, in the queue or its past."""
    rewritten = {item.id for item in changed}
    stored = [item for item in proposals.pending(bot.store) if item.id not in rewritten]
    waiting = [i for i in (*changed, *stored) if (i.kind, i.origin, i.status) == ("phrasing", "log", "pending")]
    vetted = accept_phrasings(bot, answers, waiting)
    report.accepted, report.held_back = vetted.new_phrasings, len(vetted.held_back)
    proposals.delete(bot.store, [item for item in vetted.taken if item.id])
    for item in vetted.held_back:
        item.origin = "unsure"
    judged = set(map(id, vetted.taken + vetted.held_back))
    return [item for item in changed if id(item) not in judged] + vetted.held_back, vetted.index


def learn(engine: Engine, paths: list[Path], agents: Sequence[str], accept: bool, private: bool) -> LearnReport:
    report, census = LearnReport(), Census()
    with collector_paused():
        logs = read_logs(paths, private)
        assign_roles(logs, agents)
        with engine.editing() as edit, history.recording(edit.store, "learn") as change:
            store, bot = edit.store, engine.working_responder(edit.store)
            answers = {answer.id: answer for answer in store.answers()}
            found = [item for log in logs for item in _from_log(bot, answers, log, census, report)]
            changed = _queue(bot, answers, found)
            _note_shared_words(changed, census, answers)
            report.proposed.update(item.kind for item in changed if item.id is None)
            if accept:
                changed, edit.vectors_from = _accept(bot, answers, changed, report)
            proposals.write(store, changed)
            report.pending = proposals.count_pending(store)
            change.summary = (
                f"learn from {', '.join(path.name for path in paths[:3]) or 'the queue'}: {report.proposed.total()} "
                f"proposed, {report.accepted} accepted"
            )
    return report
