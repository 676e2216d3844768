"""An audit, for a person."""

from collections.abc import Iterator

from cujspec.proof.audit.results import Audit, Mistake, ProbeResult
from cujspec.wording import count, listing, quote, shorten

_FAULTS_SHOWN = 6
_TASKS_SHOWN = 15
_MUST = {True: "pass", False: "fail"}


def audit_text(audit: Audit, *, own_samples: bool) -> str:
    source = count(audit.tasks, "built-in sample" if own_samples else "task")
    heading = [
        f"grader: {audit.called_as}",
        f"probes: from {source} ({', '.join(audit.formats) or 'no format'})",
    ]
    if audit.frame:
        heading.append(f"frame:  {audit.frame}")
    if audit.waived:
        heading.append(f"waived: {', '.join(audit.waived)}")
    table = [f"{'probe':<16}{'must':<6}{'tried':>7}{'fooled':>8}{'broke':>7}{'tasks':>7}"]
    table += [
        f"{each.probe:<16}{_MUST[each.must_pass]:<6}"
        f"{each.tried:>7,}{each.fooled:>8,}{each.broke:>7,}{len(each.tasks):>7,}"
        for each in audit.probes
    ]
    details = [_details(each, own_samples) for each in audit.probes if each.faults]
    return "\n\n".join("\n".join(lines) for lines in (heading, table, *details, _conclusion(audit)))


def _details(result: ProbeResult, own_samples: bool) -> Iterator[str]:
    yield result.probe
    for fault in result.faults[:_FAULTS_SHOWN]:
        yield f"  {fault.what}: {_example(fault)}"
        if not own_samples:
            yield f"    {count(len(fault.tasks), 'task')}: {listing(fault.tasks, _TASKS_SHOWN)}"
    if rest := result.faults[_FAULTS_SHOWN:]:
        yield f"  and {len(rest):,} more, which --format json lists"


def _example(fault: Mistake) -> str:
    sample, (probe, verdict) = fault.example
    shown = f"{quote(probe.output, 90)} for {quote(sample.reference, 60)}"
    explained = verdict.explanation not in ("", probe.output) and (probe.kind == "gold" or not verdict.scored)
    return f"{shown} ({shorten(' '.join(verdict.explanation.split()), 240)})" if explained else shown


def _conclusion(audit: Audit) -> Iterator[str]:
    if not audit.probed:
        yield "inconclusive: no right answer passed, so a rejection would show nothing."
        yield "Check how the grader is called, above. --frame says how a reply must carry its answer,"
        yield "and --threshold which score passes."
        return
    if audit.probed < audit.tasks:
        yield f"Not probed further, since the right answer did not pass: {count(audit.tasks - audit.probed, 'task')}."
    if audit.shallow:
        yield f"No answer format, so no variant, near miss, denial or hedge: {count(audit.shallow, 'task')}."
    if audit.verdict == "inconclusive":
        yield "inconclusive: the probes that were left are too easy to show that the grader holds."
        yield "Name a column of short answers with --map expected=COLUMN, or give --answer-format."
        return
    if audit.accepts_all:
        yield "It rejected nothing, so its verdict may be misread: a command must exit with a status other"
        yield "than 0 to reject, and a function's score passes from --threshold up."
    tried = count(sum(each.tried for each in audit.probes), "input")
    wrong = sum(each.fooled + each.broke for each in audit.probes)
    if wrong:
        yield f"fooled: {wrong:,} of {tried} got a wrong verdict, or none"
    else:
        yield f"held: all {tried} got the right verdict"
