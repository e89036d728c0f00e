"""learn, review and retrain."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from chatbot.cli.common import (
    BotOption,
    DeviceOption,
    JsonOption,
    bot_folder,
    counted,
    data_folder,
    notice,
    opened,
    show,
    show_json,
)
from chatbot.errors import ChatbotError
from chatbot.text.normalize import printable

LISTED = 10


def _ask_for_agents(speakers: list[tuple[str, int]]) -> list[str]:
    for number, (name, count) in enumerate(speakers, 1):
        notice(f"{number:>3}. {name} ({counted(count, 'message')})")
    picked = typer.prompt("Who answers the questions? Numbers or names, with commas between", err=True)
    parts = [part.strip() for part in printable(picked).split(",") if part.strip()]
    return [
        speakers[int(part) - 1][0] if part.isdecimal() and 0 < int(part) <= len(speakers) else part for part in parts
    ]


def learn(
    logs: Annotated[list[Path] | None, typer.Argument(help="Chat logs or exports. Default: the bot's own log.")] = None,
    bot: BotOption = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="Who answers, where the log does not say. Repeatable.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take new phrasings of known answers without review.")
    ] = False,
    private: Annotated[
        bool, typer.Option("--private", help="Include Slack's direct messages and private channels.")
    ] = False,
) -> None:
    """Turn chat logs into proposals for review."""
    from chatbot.fronts.chatlog import ChatLog
    from chatbot.learning.exchanges import UnknownAgents

    own = ChatLog.of(bot_folder(bot), data_folder()).path
    if not logs and not own.exists() and not accept:
        raise ChatbotError("this bot has no chats logged yet; name a log to learn from")
    paths, agents, report = logs or [own][: own.exists()], agent or [], None
    with opened(bot, create=bool(logs)) as stored:
        while report is None:
            try:
                report = stored.learn(*paths, agents=agents, accept=accept, private=private)
            except UnknownAgents as unknown:
                if agent or not sys.stdin.isatty():
                    raise
                names = {name for name, _ in unknown.speakers}
                agents += [name for name in _ask_for_agents(unknown.speakers) if name in names]
    for line in report.skipped[:LISTED]:
        notice(f"skipped {line}")
    if report.skipped[LISTED:]:
        notice(f"skipped {len(report.skipped) - LISTED:,} more")
    again = f", {report.already_read:,} of them read before" if report.already_read else ""
    show(f"Read {counted(report.messages, 'message')}: {counted(report.exchanges, 'exchange')}{again}.")
    kinds = report.proposed
    show(
        f"Proposed {counted(kinds['phrasing'], 'new phrasing')}, {counted(kinds['answer'], 'new answer')} and "
        f"{counted(kinds['unanswered'], 'group')} of unanswered questions."
    )
    if accept:
        show(
            f"Accepted {counted(report.accepted, 'phrasing')}; held back {report.held_back:,} whose answer looks "
            "wrong, or that say little without their rare words."
        )
    if report.pending:
        show(f"{report.pending:,} waiting for `chatbot review`.")


def _ids(listed: list[str] | None, kinds: dict[int, str], by_kind: bool = True) -> list[int]:
    ids = []
    for part in ",".join(listed or []).replace(" ", ",").split(","):
        first, _, last = part.partition("-")
        if part in ("all", "phrasings", "answers"):
            ids += [number for number, kind in kinds.items() if by_kind and part in ("all", kind + "s")]
        elif first.isdecimal() and (last.isdecimal() or not last) and len(part) < 30:
            ids += [number for number in kinds if int(first) <= number <= int(last)] if last else [int(first[:17])]
        elif part:
            raise ChatbotError(f"{part!r}: expected ids such as 3,5-9, or all, phrasings or answers")
    return ids


def review(
    bot: BotOption = None,
    listing: Annotated[bool, typer.Option("--list", help="List the proposals, the most asked first.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="List at most this many.")] = None,
    accept: Annotated[
        list[str] | None, typer.Option(help="Accept in bulk: ids such as 3,5-9, or all, phrasings or answers.")
    ] = None,
    reject: Annotated[list[str] | None, typer.Option(help="Reject in bulk, in the same way.")] = None,
    answer: Annotated[
        str | None, typer.Option(help="With --accept: the answer's text, in place of the proposed one.")
    ] = None,
    attach_to: Annotated[
        int | None, typer.Option(help="With --accept: the id of a stored answer that they belong to.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Accept, edit, attach or reject proposals, with one key each."""
    from chatbot.fronts.reviewing import describe, review_each

    with opened(bot) as stored:
        waiting = stored.review.pending()
        kinds = {item.id or 0: str(item.kind) for item in waiting}
        if accept or reject:
            rejected = _ids(reject, kinds)
            unready = set() if answer or attach_to else {item.id for item in waiting if item.needs_text}
            accepted = _ids(accept, {n: kind for n, kind in kinds.items() if n not in unready and n not in rejected})
            for number in sorted({*accepted, *rejected} - kinds.keys() | {*accepted} & {*rejected}):
                raise ChatbotError(
                    f"proposal {number} is " + ("both accepted and rejected" if number in kinds else "not pending")
                )
            if left := len(unready.intersection(_ids(accept, kinds)) - {*accepted, *rejected}):
                notice(
                    f"Left {counted(left, 'proposal')} whose answer is missing or has masked parts; write it in "
                    "`chatbot review`."
                )
            # Those taken by their kind, and not by id, may never have been read.
            unread = set(accepted) - set(_ids(accept, kinds, by_kind=False))
            if attach_to:
                for number in accepted:
                    stored.review.attach(number, attach_to, unread=number in unread)
            elif accepted:
                stored.review.accept(*accepted, answer=answer, unread=unread)
            if rejected:
                stored.review.reject(*rejected)
            show(f"Accepted {len(accepted):,}, rejected {len(rejected):,}.")
        elif not waiting:
            notice("Nothing awaits review.")
        elif listing or as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            for item in waiting[:limit]:
                show_json(asdict(item)) if as_json else show(describe(item) + "\n")
        else:
            review_each(stored)


def retrain(
    logs: Annotated[
        list[Path] | None, typer.Argument(help="Logs whose raw text may help an encoder that you trained.")
    ] = None,
    bot: BotOption = None,
    test: Annotated[Path | None, typer.Option(help="Compare on this file, not on held-out phrasings.")] = None,
    encoder: Annotated[str | None, typer.Option(help="Try this encoder in place of tuning the bot's own.")] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Tune the encoder on the bot's phrasings, and switch only if it measures better."""
    with opened(bot) as stored:
        report = stored.retrain(*logs or [], test=test, encoder=encoder, device=device)
    for note in report.notes:
        notice(note)
    if as_json:
        return show_json(asdict(report))
    if report.old and report.new:
        show(
            f"Compared on {counted(report.old.in_scope, 'question')} in scope and {report.old.out_of_scope:,} out "
            "of scope."
        )
        show(f"{'':<24}{'old':>7}{'new':>8}")
        rows = {
            "top1": "Top-1",
            "answered_right": "Answered right",
            "answered_wrong": "Answered wrong",
            "out_of_scope_answered": "Out of scope answered",
        }
        for name, title in rows.items():
            if getattr(report.old, name) is not None:
                show(f"{title:<24}{getattr(report.old, name):>7.1%}{getattr(report.new, name):>8.1%}")
    return show(report.reason)
