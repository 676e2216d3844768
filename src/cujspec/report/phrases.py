"""What every format says of a summary, as plain text that each then escapes in its own way."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from math import ceil, floor

from cujspec.analysis.facts import Making, RunFacts
from cujspec.analysis.figures import Figures, grouped
from cujspec.analysis.findings import Finding
from cujspec.analysis.history import Counted
from cujspec.analysis.shares import percent, span, typed_percent
from cujspec.analysis.summary import Summary
from cujspec.analysis.usage import amount
from cujspec.data import Data, as_text
from cujspec.graders.format import Format
from cujspec.metrics import STATISTICS
from cujspec.wording import count, listing, shorten

USAGE_HEADER = ("usage", *STATISTICS, "total", "")


def one_line(text: str, width: int = 200) -> str:
    """Users' text with no line breaks, so that it cannot pose as a line of the report."""
    return " ".join(shorten(text, width).split())


def with_detail(text: str, form: str, detail: object) -> str:
    """The text, and then the detail in this form, such as " ({})", unless it is empty or 0."""
    return text + form.format(detail) if detail else text


def and_more(form: str, items: Sized, shown: int) -> list[str]:
    """A line that counts what was left off a list, if anything was."""
    return [form.format(len(items) - shown)] if len(items) > shown else []


def gates_title(summary: Summary) -> str:
    return "Gates (only shown)" if summary.facts.exploratory else "Gates"


def size_of(summary: Summary) -> str:
    tasks = count(summary.floor.tasks + summary.judged_only, "task")
    return tasks if summary.epochs == 1 else f"{tasks} × {summary.epochs:,} epochs"


def counts_of(figures: Figures) -> str:
    """Such as "7 correct, 2 incorrect, 1 error"."""
    rest = {"unscored": figures.unscored, "errored": figures.error, "missing": figures.missing}
    others = "".join(f", {number:,} {name}" for name, number in rest.items() if number)
    return f"{figures.correct:,} correct, {figures.incorrect:,} incorrect{others}"


def accuracy_of(summary: Summary) -> str:
    floor = summary.floor
    if floor.accuracy is None:
        return "n/a: nothing was scored"
    return f"{percent(floor.accuracy)} ({typed_percent(summary.confidence)} interval {span(floor.interval)})"


def reasons_of(summary: Summary) -> str:
    return listing((f"{times:,} {one_line(reason, 60)}" for reason, times in summary.reasons.items()), 6)


def tokens_of(tokens: Mapping[str, int]) -> str:
    return f"{tokens['input']:,} in, {tokens['output']:,} out"


def usage_rows(summary: Summary) -> list[tuple[str, ...]]:
    rows = []
    for name, each in summary.usage.items():
        gaps = (
            with_detail("", "{:,} unfinished, which would have taken more", each.unfinished),
            with_detail("", "{:,} without a figure", each.missing),
        )
        figures = (amount(figure, name) for figure in (*each.statistics.values(), each.total))
        rows.append((name, *figures, "; ".join(filter(None, gaps))))
    return rows


def has_strict(summary: Summary) -> bool:
    """Strict accuracy means nothing where no answer is held against an expected text, as under `tests`."""
    floor = summary.floor
    graders = (task.grader for task in summary.suite.tasks.values() if task.grader)
    return floor.strict_accuracy is not None and (
        floor.strict_accuracy != floor.accuracy
        or any(isinstance(part, Format) for grader in graders for part in grader.walk())
    )


def bases_of(summary: Summary) -> str | None:
    """How many answers were stated, and how many inferred from prose, if any was read."""
    stated, inferred = summary.bases["stated"], summary.bases["inferred"]
    if not (stated.total or inferred.total):
        return None
    counts = f"{stated.total:,} stated, {inferred.total:,} inferred from prose"
    return with_detail(counts, " ({:,} of them correct)", inferred.correct)


def figure_lines(summary: Summary) -> Iterator[tuple[str, str]]:
    """The floor's figures, each with its label."""
    floor, plan = summary.floor, summary.suite.plan
    yield "accuracy", accuracy_of(summary)
    yield "results", counts_of(floor)
    yield from labelled_lines(summary)
    if has_strict(summary):
        yield "strict", f"{percent(floor.strict_accuracy)} match the expected text as typed"
    if bases := bases_of(summary):
        yield "answers", bases
    if floor.mean_score != floor.accuracy:
        yield "mean score", f"{percent(floor.mean_score)} with partial credit"
    if plan and plan.baseline is not None and (band := summary.noise_band(floor)):
        yield "baseline", f"{typed_percent(plan.baseline)} (noise band {span(band)})"
    if summary.reasons:
        yield "reasons", reasons_of(summary)
    if floor.scored < floor.cells:
        yield "coverage", f"{percent(floor.coverage)} scored{_thin_epochs(summary)}"


def corrected_of(summary: Summary) -> str | None:
    if not summary.labelled:
        return None
    _, low, high = summary.labelled.accuracy
    # Rounded outwards. A census leaves no interval.
    bounds = percent(low) if low == high else f"{floor(round(low * 100, 6))} to {ceil(round(high * 100, 6))}%"
    return f"{percent(summary.floor.accuracy)} graded; {bounds} allowing for the grader's errors"


def labelled_lines(summary: Summary) -> Iterator[tuple[str, str]]:
    """What a person's labels say of the grader, each line with its label."""
    labelled, labels = summary.labelled, summary.facts.labels
    if labelled and labels:
        best = labelled.accuracy.low < labelled.accuracy.high and percent(labelled.accuracy.estimate)
        yield "labelled", with_detail(str(corrected_of(summary)), " (best estimate {})", best)
        for name, share in (("accepted", labelled.wrong_accepted), ("rejected", labelled.wrong_rejected)):
            interval = f"{typed_percent(summary.confidence)} interval {span((share.low, share.high))}"
            yield f"wrongly {name}", f"{percent(share.estimate)} of all results ({interval})"
        by = listing((one_line(name, 40) for name in labels.by), 5)
        text = f"{labelled.n:,} of a random sample, by {by}; {len(labelled.errors):,} against the grader"
        text = with_detail(text, "; {:,} skipped, which the intervals count both ways", labelled.skipped)
        text = with_detail(text, "; stopped with {:,} left", labelled.unreached)
        yield (
            "labels",
            with_detail(text, "; the sample grew from {}", listing(map(str, labels.sizes[:-1]), 5)),
        )
        if as_changed := labelled.accuracy_as_changed:
            text = f"{len(labels.changed):,} changed afterwards. These figures rest on the first labels"
            yield (
                "changed labels",
                f"{text}; on the latest, the best estimate is {percent(as_changed.estimate)}",
            )
    if labels and labels.picked:
        yield "other labels", f"{len(labels.picked):,} picked by hand or by the reader, and in no estimate"


def _thin_epochs(summary: Summary) -> str:
    if summary.epochs == 1:
        return ""
    thinnest = sorted(summary.by_epoch, key=lambda each: each.coverage or 0)
    thin = [f"epoch {each.epoch} {percent(each.coverage)}" for each in thinnest if each.coverage != 1]
    rest = len(thin[4:]) + summary.epochs - len(summary.by_epoch)  # Not every empty epoch is listed.
    return with_detail(f": {', '.join(thin[:4])}", " and {:,} more", rest)


def brief_findings(summary: Summary) -> list[Finding]:
    """The findings, with lanes that only warn of the same thing as one."""
    return [_as_one(group) for group in grouped(summary.findings, _likeness).values()]


def _likeness(finding: Finding) -> object:
    if finding.code == "uniform-lane" and not finding.holds:
        return finding.reviewed, finding.details["pattern"], finding.details["signature"]
    return finding.key


def _as_one(group: Sequence[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    shared = group[0].details["signature"]
    what = {
        "all-pass": "all scored tasks pass",
        "all-fail": with_detail("all scored tasks fail", ", with {},", shared),
        "one-signature": f"all failures have {shared}",
    }[group[0].details["pattern"]]
    names = listing((one_line(each.details["lane"], 40) for each in group), 6)
    return replace(group[0], message=f"{what} in {len(group):,} lanes: {names}")


def effect_of(finding: Finding) -> str:
    if finding.reviewed:
        return "reviewed"
    return "needs review" if finding.holds else "warning"


def review_hint(summary: Summary) -> str | None:
    held = dict.fromkeys(f"--finding {each.code}" for each in summary.findings if each.holding)
    if summary.verdict in ("ungated", "failed") or not held:
        return None
    command = f'cujspec review {summary.facts.path or "RUN"} --note "what you found" {" ".join(held)}'
    return f"Investigate, then record it: {command}"


def provenance(summary: Summary, most: int) -> Iterator[tuple[str, str]]:
    """How the run came about and what it leaves out, with at most `most` of each list."""
    facts, suite = summary.facts, summary.suite
    registration = facts.registration
    held = f"{summary.registration}, hash {suite.hash[:12]}"
    held = with_detail(held, ", locked {}", registration.get("locked_at"))
    yield "registration", with_detail(held, ", commit {:.12}", registration.get("commit"))
    if older := facts.outputs_older_than:
        yield "", f"the outputs are older than {older}, so they may have been seen before it"
    elif facts.kind == "score" and not facts.exploratory:
        yield "", "`score` cannot prove that the stored outputs are younger than the lock"
    if moved := facts.engine_since_lock:
        yield (
            "engine",
            f"changed since the lock ({', '.join(moved)}), so a verdict may differ under the same hash",
        )
    # Every amendment is shown: a later one must not push a weakening out of sight.
    for amendment in registration.get("amendments") or ():
        yield "amended", f"{amendment.get('at')}: {one_line(amendment.get('reason') or '')}"
        for effect in ("weakened", "changed"):
            yield from _some(effect, [one_line(each) for each in amendment.get(effect) or ()], most)
    yield from _history(summary, most)
    if held := _isolation(facts):
        yield "isolation", held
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
    for origin in facts.origins:
        yield "outputs of", f"{one_line(origin.run, 60)} ({origin.registration}, begun {origin.started_at})"
        if origin.changed:
            names = [one_line(each, 60) for each in origin.changed_ids]
            what = f"its outputs of {count(origin.changed, 'task')} whose prompt, `vars` or workspace has changed"
            yield "left out", with_detail(what, ": {}", listing(names, most))
        yield from _making(origin, most)
    yield from _making(facts, most)
    if facts.tokens and any(facts.tokens.values()):
        yield "tokens", tokens_of(facts.tokens)
    yield from _notes("reviewed", facts.reviews, most)


def _history(summary: Summary, most: int) -> Iterator[tuple[str, str]]:
    facts = summary.facts
    if history := facts.history:
        yield "history", str(history)
        yield from _some("", [_other_run(each, summary) for each in reversed(history.others)], most)
    if baseline := facts.baseline:
        against = f"{baseline['run']} ({baseline['registration']}, begun {baseline['started_at']})"
        yield "against", one_line(with_detail(against, ": {}", baseline["history"]), 400)
    if not facts.chained:
        yield "records", "older than the hash chain: `cujspec verify SPEC --run RUN` checks them by grading"
    yield from _notes("repaired", facts.repairs, most)
    yield from _notes("regraded", facts.regradings, most)


def _other_run(run: Counted, summary: Summary) -> str:
    text = with_detail(f"{run.at[:19]}Z {run.verdict}", ": {}", run.subject)
    return one_line(text if run.hash == summary.suite.hash else f"{text}, under hash {run.hash[:12]}")


def _isolation(facts: RunFacts) -> str:
    said = []
    for who, key, off in (
        ("the agent", "agent", "isolate: false"),
        ("submitted code", "code", "sandbox: none"),
    ):
        held = facts.isolation[key]
        if held == "unknown" and key == "agent" and facts.kind == "score":
            said.append("`score` cannot know how the outputs were made")
        elif held == "unknown":
            said.append(f"not known for {who}")
        elif held == "off":
            said.append(f"{who} was NOT isolated (`{off}`)")
        elif held == "unavailable":
            said.append(f"{who} was NOT isolated (the system offers no way)")
        elif held:
            said.append(f"{who} was isolated ({held})")
    return "; ".join(said)


def _making(facts: Making, most: int) -> Iterator[tuple[str, str]]:
    """How the outputs were made."""
    if facts.model:
        yield "model", one_line(f"{facts.model['name']} (role {facts.model['role']})")
    if facts.attempts:
        again = facts.retried and count(facts.retried, "result")
        yield "attempts", with_detail(f"{facts.attempts:,}", "; {} took more than one", again)
    if facts.stopped:
        yield "stopped", f"{count(facts.stopped, 'attempt')} cut short by stopping the run, and not counted"
    if facts.subject:
        yield "subject", _subject(facts.subject)
    edits = [
        f"{each['at']}: {one_line(listing(each['changed']))}, after {count(each['scored'], 'result')}"
        for each in reversed(facts.agent_edits)
    ]
    yield from _some("agent edited", edits, most)
    yield from _notes("reworked", facts.reworks, most)


def _notes(label: str, notes: Sequence[Mapping[str, Data]], most: int) -> Iterator[tuple[str, str]]:
    dated = [f"{each.get('at')}: {one_line(each.get('note') or '', 1000)}" for each in reversed(notes)]
    return _some(label, dated, most)


def _subject(subject: object) -> str:
    if isinstance(subject, Mapping):
        return listing(f"{one_line(name)} ({as_text(digest)[:12]})" for name, digest in subject.items())
    return one_line(as_text(subject))


def _some(label: str, texts: Sequence[str], most: int) -> Iterator[tuple[str, str]]:
    return ((label, text) for text in (*texts[:most], *and_more("and {:,} more", texts, most)))


def lowest_first(lanes: Mapping[str, Figures]) -> list[tuple[str, Figures]]:
    return sorted(lanes.items(), key=lambda each: (each[1].accuracy is not None, each[1].accuracy or 0))
