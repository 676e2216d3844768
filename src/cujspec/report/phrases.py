"""What every format says of a summary, as plain text that each then escapes in its own way."""

from collections.abc import Iterator, Mapping, Sequence

from cujspec.analysis.figures import Figures
from cujspec.analysis.findings import Finding
from cujspec.analysis.shares import percent, span, typed_percent
from cujspec.analysis.summary import Summary
from cujspec.data import as_text
from cujspec.wording import count, listing, shorten


def one_line(text: str, width: int = 200) -> str:
    """Users' text with no line breaks, so that it cannot pose as a line of the report."""
    return " ".join(shorten(text, width).split())


def size_of(summary: Summary) -> str:
    tasks = count(summary.floor.tasks + summary.judged_only, "task")
    return tasks if summary.epochs == 1 else f"{tasks} × {summary.epochs:,} epochs"


def counts_of(figures: Figures) -> str:
    """Such as "7 correct, 2 incorrect, 1 error"."""
    rest = (("unscored", figures.unscored), ("errored", figures.error), ("missing", figures.missing))
    shown = [
        ("correct", figures.correct),
        ("incorrect", figures.incorrect),
        *(each for each in rest if each[1]),
    ]
    return ", ".join(f"{number:,} {name}" for name, number in shown)


def accuracy_of(summary: Summary) -> str:
    floor = summary.floor
    if floor.accuracy is None:
        return "n/a: nothing was scored"
    return f"{percent(floor.accuracy)} ({typed_percent(summary.confidence)} interval {span(floor.interval)})"


def reasons_of(summary: Summary) -> str:
    return listing((f"{times:,} {one_line(reason, 60)}" for reason, times in summary.reasons.items()), 6)


def tokens_of(tokens: Mapping[str, int]) -> str:
    return f"{tokens['input']:,} in, {tokens['output']:,} out"


def figure_lines(summary: Summary) -> Iterator[tuple[str, str]]:
    """The floor's figures, each with its label."""
    floor, plan = summary.floor, summary.suite.plan
    yield "accuracy", accuracy_of(summary)
    yield "results", counts_of(floor)
    if floor.strict_accuracy is not None:
        yield "strict", f"{percent(floor.strict_accuracy)} match the expected text as typed"
    if floor.mean_score != floor.accuracy:
        yield "mean score", f"{percent(floor.mean_score)} with partial credit"
    if plan and plan.baseline is not None and (band := summary.noise_band(floor)):
        yield "baseline", f"{typed_percent(plan.baseline)} (noise band {span(band)})"
    if summary.reasons:
        yield "reasons", reasons_of(summary)
    if floor.scored < floor.cells:
        yield "coverage", f"{percent(floor.coverage)} scored{_thin_epochs(summary)}"


def _thin_epochs(summary: Summary) -> str:
    if summary.epochs == 1:
        return ""
    thinnest = sorted(summary.by_epoch, key=lambda each: each.coverage or 0)
    shown = (f"epoch {each.epoch} {percent(each.coverage)}" for each in thinnest if each.coverage != 1)
    return f": {listing(shown, 4)}"


def effect_of(finding: Finding) -> str:
    return "reviewed" if finding.reviewed else "holds" if finding.holds else "warns"


def review_hint(summary: Summary) -> str | None:
    if summary.verdict in ("ungated", "failed") or not any(each.holding for each in summary.findings):
        return None
    return (
        f'Investigate, then record it: cujspec review {summary.facts.path or "RUN"} --note "what you found"'
    )


def provenance(summary: Summary, most: int) -> Iterator[tuple[str, str]]:
    """How the run came about and what it leaves out, with at most `most` of each list."""
    facts, suite = summary.facts, summary.suite
    registration = facts.registration
    held = [summary.registration, f"hash {suite.hash[:12]}"]
    if registration.get("locked_at"):
        held.append(f"locked {registration['locked_at']}")
    if registration.get("commit"):
        held.append(f"commit {registration['commit'][:12]}")
    yield "registration", ", ".join(held)
    if facts.kind == "score" and not facts.exploratory:
        yield "", "`score` cannot prove that the stored outputs are younger than the lock"
    # Every amendment is shown: a later one must not push a weakening out of sight.
    for amendment in registration.get("amendments") or ():
        yield "amended", f"{amendment.get('at')}: {one_line(amendment.get('reason') or '')}"
        yield from _some("weakened", [one_line(each) for each in amendment.get("weakened") or ()], most)
    if facts.holdout_count:
        yield "holdout", f"scored {count(facts.holdout_count, 'time')}, counting this run"
    if summary.not_selected:
        yield "not run", f"{summary.not_selected:,} of the suite's {count(len(suite.tasks), 'task')}"
    if any(not entry.task_ids for entry in suite.sealed):
        yield "not run", "the sealed holdout"
    if summary.judged_only:
        yield "no grader", f"{count(summary.judged_only, 'task')} with only judges, left out of these figures"
    if suite.exclude:
        excluded = (f"{one_line(name, 60)} ({one_line(why, 80)})" for name, why in suite.exclude.items())
        yield "excluded", f"{count(len(suite.exclude), 'task')}: {listing(excluded, most)}"
    waived = [
        f"{each.probe} on {count(each.tasks, 'task')} ({one_line(each.reason)})" for each in summary.waivers
    ]
    yield from _some("waived", waived, most)
    if facts.model:
        yield "model", one_line(f"{facts.model['name']} (role {facts.model['role']})")
    if facts.tokens and any(facts.tokens.values()):
        yield "tokens", tokens_of(facts.tokens)
    if facts.attempts:
        again = f"; {count(facts.retried, 'result')} took more than one" if facts.retried else ""
        yield "attempts", f"{facts.attempts:,}{again}"
    if facts.subject:
        yield "subject", _subject(facts.subject)
    for label, notes in (("reworked", facts.reworks), ("reviewed", facts.reviews)):
        dated = [f"{each.get('at')}: {one_line(each.get('note') or '', 1000)}" for each in reversed(notes)]
        yield from _some(label, dated, most)


def _subject(subject: object) -> str:
    if isinstance(subject, Mapping):
        return listing(f"{one_line(name)} ({as_text(digest)[:12]})" for name, digest in subject.items())
    return one_line(as_text(subject))


def _some(label: str, texts: Sequence[str], most: int) -> Iterator[tuple[str, str]]:
    yield from ((label, text) for text in texts[:most])
    if len(texts) > most:
        yield label, f"and {len(texts) - most:,} more"


def lowest_first(lanes: Mapping[str, Figures]) -> list[tuple[str, Figures]]:
    return sorted(lanes.items(), key=lambda each: -1 if each[1].accuracy is None else each[1].accuracy)
