"""`cujspec calibrate`."""

from collections.abc import Iterator
from pathlib import Path

import click

from cujspec.analysis.shares import percent, typed_percent
from cujspec.api.calibrate import Calibrated, calibrate
from cujspec.cli.common import PATH, format_option, note, show, show_json
from cujspec.cli.running import jobs_option, stopping_cleanly
from cujspec.judge.agreement import FIDELITY, MOST_TRIALS, Agreement
from cujspec.judge.calibration import Measures
from cujspec.report.phrases import one_line, tokens_of
from cujspec.report.text import joined, table
from cujspec.wording import count

_ROWS = 10


@click.command("calibrate")
@click.argument("spec", type=PATH)
@click.argument("judge")
@jobs_option
@format_option()
@click.pass_context
def command(ctx: click.Context, spec: Path, judge: str, jobs: int | None, output_format: str) -> None:
    """Test a judge against the labelled examples in its `calibration`.

    The result is written beside the spec. Commit it: a gate on the judge needs it.
    """
    with stopping_cleanly(ctx):
        result = calibrate(spec, judge, jobs=jobs, notify=note)
    if output_format == "json":
        show_json(result.as_data())
    else:
        show(_text(result))
    if result.path:
        note(f"wrote {result.path}")
    ctx.exit(result.exit_status)


def _text(result: Calibrated) -> str:
    measures, source = result.measures, ", from recorded votes" if result.recorded else ""
    return joined(
        (
            [f"Judge {one_line(result.judge)}: {count(measures.overall.examples, 'example')}{source}"],
            table(_figures(result)),
            _confusion(measures),
            _raters(measures),
            _disagreements(measures),
            [f"{result.verdict.upper()}: {one_line(result.why, 800)}"],
        )
    )


def _kappa(of: Agreement) -> str:
    if of.kappa is None or of.interval is None:
        return "undefined"
    return f"{of.kappa:.3f} ({of.interval[0]:.3f} to {of.interval[1]:.3f})"


def _figures(result: Calibrated) -> Iterator[tuple[str, str]]:
    measures, overall = result.measures, result.measures.overall
    yield "Cohen's κ", _kappa(overall).replace("(", f"({typed_percent(result.confidence)} interval ")
    if result.verdict == "passed" and overall.interval and overall.interval[0] < result.calibration.min_kappa:
        yield "", f"the interval reaches under {result.calibration.min_kappa}: more examples would settle it"
    yield "agreement", percent(overall.agreement)
    if measures.unscored:
        yield "no verdict", f"{count(measures.unscored, 'example')}, counted against the judge"
    if measures.unlabelled:
        yield "left out", f"{count(measures.unlabelled, 'example')} on which the labellers have no majority"
    if steady := measures.steadiness:
        yield (
            "flip rate",
            f"{percent(steady.flip_rate)} ({steady.unsteady:,} of {steady.series:,} series vary)",
        )
        needed = steady.trials_needed or f"over {MOST_TRIALS}"
        yield "trials needed", f"{needed} for {typed_percent(FIDELITY)} fidelity"
    else:
        yield "flip rate", "not measured: it takes verdicts from 2 or more `trials`"
    if position := measures.position:
        yield "position", f"{position.flips:,} of {count(position.pairs, 'pair')} flip with the order"
        yield "", f"{percent(position.first_shown)} of the votes for a side go to the one shown first"
    if any(result.tokens.values()):
        yield "tokens", tokens_of(result.tokens)


def _confusion(measures: Measures) -> list[str]:
    rows = measures.confusion
    said = list(dict.fromkeys([*rows, *(outcome for row in rows.values() for outcome in row)]))
    cells = [[label, *(f"{row.get(each, 0):,}" for each in said)] for label, row in rows.items()]
    return table([["label \\ judge", *said], *cells], range(1, len(said) + 1)) if rows else []


def _raters(measures: Measures) -> list[str]:
    pairs = [(f"{name} and the labels", each) for name, each in measures.members.items()]
    if position := measures.position:
        pairs += [("A shown first", position.straight), ("B shown first", position.swapped)]
    for kind, between in (("", measures.between_members), ("labellers ", measures.between_labellers)):
        pairs += [(kind + " and ".join(each.names), each.agreement) for each in between[:_ROWS]]
    rows = [
        (one_line(name, 70), _kappa(each), percent(each.agreement), f"{each.examples:,}")
        for name, each in pairs
    ]
    return table([("", "κ", "agreement", "examples"), *rows], (2, 3)) if rows else []


def _disagreements(measures: Measures) -> list[str]:
    every = measures.disagreements
    rows = [
        (one_line(each.id, 40), f"label {each.label}", f"judge {each.judge}", one_line(each.explanation, 120))
        for each in every[:_ROWS]
    ]
    rest = [f"  and {len(every) - _ROWS:,} more, which --format json lists"] if len(every) > _ROWS else []
    return ["Disagreements", *table(rows), *rest] if rows else []
