"""What every format says of a judge, as plain text that each then escapes."""

from collections.abc import Iterator

from cujspec.analysis.judge_figures import JudgeFigures
from cujspec.analysis.preference import Preference
from cujspec.analysis.shares import percent, span, typed_percent
from cujspec.analysis.summary import Summary
from cujspec.report.phrases import one_line, tokens_of, with_detail
from cujspec.wording import count

HEADER = ("task", "epoch", "result", "why")


def title(name: str) -> str:
    return f"Judge {one_line(name, 60)} (apart from the floor)"


def lines(summary: Summary, judge: JudgeFigures) -> Iterator[tuple[str, str]]:
    counts, tally = judge.counts, judge.tally
    interval = judge.interval and f"{typed_percent(summary.confidence)} interval {span(judge.interval)}"
    yield "pass rate", with_detail(percent(judge.pass_rate), " ({})", interval)
    names = ("passed", "failed", "unscored", "errored", "not judged")
    shown = (f"{n:,} {name}" for at, (n, name) in enumerate(zip(counts, names, strict=True)) if n or at < 2)
    yield "results", f"{', '.join(shown)}, of {count(sum(counts), 'output')} that reached it"
    yield from (("wrong fixture", one_line(fault, 500)) for fault in tally.rejected[:10])
    if judge.begun:
        yield "calibration", f"it {tally.calibration['why']}"
    if any(tally.tokens.values()):
        yield "tokens", tokens_of(tally.tokens)
    if (counts.error or counts.missing) and not tally.rejected and summary.facts.path:
        yield "to finish", f"cujspec resume {summary.facts.path}"


def rows(judge: JudgeFigures) -> list[tuple[str, str, str, str]]:
    """The results that are not a pass, the failures first."""
    others = [(cell, each) for cell, each in judge.listed.items() if each.status != "passed"]
    return [
        (one_line(task_id, 60), str(epoch), each.status, one_line(each.explanation, 300))
        for (task_id, epoch), each in sorted(others, key=lambda row: row[1].status != "failed")
    ]


def preference_lines(preference: Preference, confidence: float) -> Iterator[tuple[str, str]]:
    counts = preference.counts
    yield "prefers", f"the second in {counts['second']:,}, the first in {counts['first']:,}"
    yield (
        "ties",
        with_detail(f"{counts['tie']:,}", " ({:,} of them changed with the order)", preference.flips),
    )
    if preference.win_rate is not None:
        interval = f"{typed_percent(confidence)} interval {span(preference.interval)}"
        yield "win rate", f"{percent(preference.win_rate)} for the second, with a tie as half ({interval})"
        yield "p-value", f"{preference.p_value:.3g} (sign test over tasks)"
    if counts["unscored"]:
        yield "unscored", count(counts["unscored"], "pair")
    if counts["error"]:
        errors = (
            f" ({one_line(each.explanation)})" for each in preference.choices if each.outcome == "error"
        )
        yield (
            "errored",
            f"{count(counts['error'], 'pair')}{next(errors, '')}: give the command again to retry",
        )
    if preference.not_judged:
        yield "not judged", f"{count(preference.not_judged, 'pair')} without a pass of the floor in both runs"
    if preference.calibration:
        yield "calibration", f"it {preference.calibration}"
    if any(preference.tokens.values()):
        yield "tokens", tokens_of(preference.tokens)
