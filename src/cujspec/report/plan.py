"""A plan's figures as text."""

from collections.abc import Iterator, Mapping

from cujspec.analysis.shares import percent, points, span, typed_percent
from cujspec.analysis.sizing import GateOutlook, Size, Sizing
from cujspec.report.phrases import one_line, with_detail
from cujspec.report.text import joined, table, titled
from cujspec.wording import count

_ROWS = 30


def sizing_text(sizing: Sizing) -> str:
    gates = table((one_line(each.name, 40), _outlook(each)) for each in sizing.gates)
    return joined(
        (
            [with_detail("Plan", " of {}", one_line(sizing.name or ""))],
            table(_overall(sizing)),
            _groups("split", sizing.splits),
            _groups("lane", sizing.lanes),
            titled("Gates", gates),
            list(_remarks(sizing)),
        )
    )


def _overall(sizing: Sizing) -> Iterator[tuple[str, str]]:
    plan, size = sizing.plan, sizing.overall
    if size.tasks is not None:
        yield "tasks", f"{size.tasks:,}"
    assumed = " (none is given; noise is greatest here)" if plan.baseline is None else ""
    yield "baseline", typed_percent(sizing.baseline) + assumed
    if size.tasks:
        yield "noise band", f"{span(size.noise_band)} (2σ)"
        terms = f"{typed_percent(plan.power)} power at {typed_percent(plan.confidence)} confidence"
        yield "detectable rise", f"{_effect(size)} ({terms})"
    if plan.mde is not None and sizing.needed is not None:
        yield "tasks needed", f"{sizing.needed:,} for a rise of {points(plan.mde)}"
    if size.achieved_power is not None:
        yield "power", f"{percent(size.achieved_power)} for that rise"


def _effect(size: Size) -> str:
    return "none" if size.detectable_effect is None else points(size.detectable_effect)


def _groups(kind: str, groups: Mapping[str, Size]) -> list[str]:
    if not groups:
        return []
    shown = list(groups.items())
    if len(shown) > _ROWS:
        shown = sorted(shown, key=lambda each: each[1].tasks or 0)[:_ROWS]
    rows = [(kind, "tasks", "noise band", "detectable rise", "power")]
    rows += [
        (
            one_line(name, 40),
            f"{each.tasks:,}",
            span(each.noise_band),
            _effect(each),
            percent(each.achieved_power),
        )
        for name, each in shown
    ]
    columns = 4 if shown[0][1].achieved_power is None else 5
    lines = table((row[:columns] for row in rows), range(1, columns))
    if len(shown) < len(groups):
        lines.append(f"  These are the smallest of {len(groups):,} lanes; `--format json` has all.")
    return lines


def _outlook(gate: GateOutlook) -> str:
    rule = one_line(gate.rule)
    if gate.unreachable:
        return f"{rule}: it cannot pass, since {gate.unreachable}"
    if gate.correct_needed is None:
        return rule
    at = {"the baseline": gate.chance_at_baseline, "baseline + mde": gate.chance_at_mde}
    chances = " and ".join(
        f"{percent(chance)} at {where}" for where, chance in at.items() if chance is not None
    )
    return with_detail(
        f"{rule}: needs {gate.correct_needed:,} of {gate.tasks:,}", "; the chance is {}", chances
    )


def _remarks(sizing: Sizing) -> Iterator[str]:
    if sizing.sealed_uncounted:
        yield "Sealed tasks are not counted: set CUJSPEC_KEY or pass --key-file."
    if sizing.plan.epochs > 1:
        yield f"The {sizing.plan.epochs:,} epochs do not add to N: tries of one task are not independent."
    if sizing.underpowered and sizing.needed and sizing.overall.tasks is not None:
        short = count(sizing.needed - sizing.overall.tasks, "task")
        yield f"Underpowered: add {short}, or plan for a larger rise."
