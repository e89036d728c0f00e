"""eval."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from chatbot.cli.common import BotOption, ForceOption, JsonOption, notice, opened, short, show, show_json
from chatbot.errors import ChatbotError
from chatbot.files import replacing

BAR = 20


def eval_(
    test: Annotated[
        Path | None, typer.Argument(help="Questions with their answers; an empty answer means out of scope.")
    ] = None,
    bot: BotOption = None,
    plot: Annotated[Path | None, typer.Option(help="Write precision against coverage to this .svg file.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score the bot; with no file, on its own phrasings, each left out in turn."""
    if plot and (plot.suffix.lower() != ".svg" or (plot.exists() and not force)):
        raise ChatbotError(
            f"{plot}: "
            + (
                "already exists; add --force to replace it"
                if plot.suffix.lower() == ".svg"
                else "the plot must be an .svg file"
            )
        )
    with opened(bot) as stored:
        score, caution = stored.evaluate(test), stored.settings().caution
    points = [(point, point.precision) for point in score.curve if point.precision is not None]
    if plot:
        from chatbot.training.loop.plot import line_chart

        with replacing(plot) as draft:
            line = [(100 * point.coverage, 100 * precision) for point, precision in points]
            draft.write_text(line_chart({"precision": line}, "coverage, %", "precision, %"), encoding="utf-8")
    for note in score.notes:
        notice(note)
    if as_json:
        return show_json(asdict(score))
    show(f"{score.in_scope:,} questions in scope, {score.out_of_scope:,} out of scope")
    show(f"Top-1 {score.top1:.1%}   top-3 {score.top3:.1%}   right at 90% precision {score.right_at_90:.1%}")
    outside = (
        ""
        if score.out_of_scope_answered is None
        else f"; {score.out_of_scope_answered:.1%} of those out of scope answered"
    )
    show(
        f"At caution {caution:g}: {score.answered_right:.1%} answered right, {score.answered_wrong:.1%} wrong{outside}"
    )
    show(f"\nCaution  {'Coverage':<{BAR + 8}} Precision")
    for point, precision in points:
        show(
            f"{point.confidence:>7.2f}  "
            + "  ".join(f"{share:>6.1%} {'█' * round(BAR * share):<{BAR}}" for share in (point.coverage, precision))
        )
    if score.misses:
        show("\nWorst misses (add the question as a phrasing of the right answer)")
    for miss in score.misses:
        show(
            f"  {miss.confidence:.2f}  {short(miss.question)}\n        matched: {short(miss.matched)}\n        "
            f"expected: {short(miss.expected or 'no answer')}"
        )
    if score.confused:
        show("\nAnswers confused with each other (merge them, or add phrasings that tell them apart)")
    for pair in score.confused:
        show(f"  {pair.count:>4}×  {short(pair.one, 50)}  <->  {short(pair.other, 50)}")
    return None
