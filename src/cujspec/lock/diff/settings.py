"""What a change to a gate, the plan, the agent policy or a judge means."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cujspec.data import Data
from cujspec.lock.diff.change import CHANGES, TIGHTENS, WEAKENS, Change
from cujspec.lock.diff.graders import fixtures
from cujspec.lock.diff.rules import (
    UNBOUNDED,
    Pair,
    Rule,
    apply,
    files,
    higher_is_looser,
    items,
    looser_in_order,
    lower_is_looser,
    members,
    moved,
    same,
    shown,
)
from cujspec.metrics import find_metric
from cujspec.spec.judges import Calibration, Judge, Model
from cujspec.spec.plan import AgentPolicy, Gate, Plan

# What a finding does unless the plan says. The others hold only in some cases.
_USUALLY = {"format-deflation": "warn", "underpowered": "warn", "multiple-failure-modes": "hold"}


def setting_changes(old: Data, new: Data) -> Iterator[Change]:
    """The changes outside the tasks, between two suites' forms."""
    whole = Pair("", old, new)
    yield from _gates(whole.at("gates"))
    yield from about("plan", members(Pair("", old.get("plan"), new.get("plan")), Plan, _PLAN))
    yield from about("agent", members(Pair("", old.get("agent"), new.get("agent")), AgentPolicy, _AGENT))
    for name, pair in _named(whole.at("judges")):
        yield from about(f"judge {name}", _judge(pair))
    for name, pair in _named(whole.at("roles")):
        yield from about(f"role {name}", _role(pair))
    yield from about("judges and roles", apply(files, whole.at("files")))


def about(subject: str, changes: Iterator[Change] | list[Change]) -> Iterator[Change]:
    return (replace(each, subject=subject) for each in changes)


def _named(pair: Pair) -> Iterator[tuple[str, Pair]]:
    """The members that differ."""
    for name in pair.names():
        each = pair.at(name)._replace(key="")
        if not same(each.old, each.new):
            yield name, each


def _gates(pair: Pair) -> Iterator[Change]:
    differing = dict(_named(pair))
    added = {name: _terms(each.new) for name, each in differing.items() if each.old is None}
    for name, each in differing.items():
        if each.old is not None and each.new is not None:
            yield from about(f"gate {name}", members(each, Gate, _GATE))
        elif each.new is None:
            twin = next((other for other, terms in added.items() if same(terms, _terms(each.old))), None)
            if twin is None:
                yield Change(WEAKENS, "", f"removed (was {_described(each.old)})", f"gate {name}")
            else:
                del added[twin]
                yield Change(CHANGES, "", f"renamed to {twin}", f"gate {name}")
    for name, terms in added.items():
        yield Change(TIGHTENS, "", f"added ({_described(terms)})", f"gate {name}")


def _terms(gate: Data) -> Data:
    return {key: value for key, value in gate.items() if key != "name"}


def _described(gate: Data) -> str:
    return ", ".join(f"{key} {shown(value)}" for key, value in sorted(_terms(gate).items()))


def _metric(pair: Pair) -> Iterator[Change]:
    """A metric that is never below the old one makes a `min` easier to clear, and a `max` harder."""
    old, new = find_metric(pair.old), find_metric(pair.new)
    if old is None or new is None or old.is_never_above(new) == new.is_never_above(old):
        return
    rises = old.is_never_above(new)
    sides = (pair.before, pair.after)
    bounds = {key for side in sides for key in ("min", "max", "max_drop") if side[key] is not None}
    if bounds in ({"min"}, {"max"}):
        yield moved(pair, WEAKENS if rises == ("min" in bounds) else TIGHTENS)


def _selection(pair: Pair) -> Iterator[Change]:
    """A gate that is narrowed, or taken off the holdout, leaves tasks that it held to account."""
    if (pair.old is None and pair.new != "holdout") or (pair.key == "split" and pair.old == "holdout"):
        yield moved(pair, WEAKENS)


def _on_finding(pair: Pair) -> Iterator[Change]:
    for code in pair.names():
        each = pair.at(code)
        old, new = (("hold", None, "warn").index(act or _USUALLY.get(code)) for act in (each.old, each.new))
        if each.old != each.new:
            yield moved(each, WEAKENS if new > old else TIGHTENS if new < old else CHANGES)


def _judge(pair: Pair) -> Iterator[Change]:
    if pair.old is None or pair.new is None:
        yield Change(CHANGES if pair.new else WEAKENS, "", "added" if pair.new else "removed")
    else:
        yield from members(pair, Judge, _JUDGE)


def _calibration(pair: Pair) -> Iterator[Change]:
    if pair.old is None or pair.new is None:
        yield moved(pair, WEAKENS if pair.new is None else TIGHTENS)
        return
    votes = pair.at("votes")
    if (votes.old is None) != (votes.new is None):  # Votes from a file are taken on trust.
        yield moved(votes, WEAKENS if votes.old is None else TIGHTENS)
        pair = pair._replace(old=pair.old | {"votes": None}, new=pair.new | {"votes": None})
    yield from members(pair, Calibration, _CALIBRATION)


def _sees(pair: Pair) -> Iterator[Change]:
    """What a judge is no longer shown, it cannot object to."""
    old, new = (
        list(Judge(role="", rubric=side["rubric"], sees=tuple(side["sees"])).sections)
        for side in (pair.before, pair.after)
    )
    yield from items(TIGHTENS)(Pair(pair.key, old, new))


def _role(pair: Pair) -> Iterator[Change]:
    """A panel that only loses models is easier to sway."""
    if pair.old is None or pair.new is None:
        yield Change(CHANGES, "", "added" if pair.new else "removed")
    elif len(pair.old) == len(pair.new):
        for number, (old, new) in enumerate(zip(pair.old, pair.new, strict=True)):
            yield from members(Pair(f"models[{number}]", old, new), Model, {})
    else:
        yield from apply(
            items(CHANGES, WEAKENS if len(pair.new) < len(pair.old) else CHANGES), pair._replace(key="models")
        )


_GATE: Mapping[str, Rule] = {
    "min": lower_is_looser(-UNBOUNDED),
    "max": higher_is_looser(UNBOUNDED),
    "max_drop": higher_is_looser(UNBOUNDED),
    "use": looser_in_order("interval", "estimate"),
    "metric": _metric,
    "lane": _selection,
    "split": _selection,
}
_PLAN: Mapping[str, Rule] = {
    "baseline": lower_is_looser(-UNBOUNDED),
    "mde": higher_is_looser(UNBOUNDED),
    "confidence": lower_is_looser(),
    "power": lower_is_looser(),
    "epochs": lower_is_looser(),
    "on_finding": _on_finding,
}
_AGENT: Mapping[str, Rule] = {
    "timeout": higher_is_looser(),
    "max_attempts": higher_is_looser(),
    "on_failure": looser_in_order("incorrect", "error"),
}
_JUDGE: Mapping[str, Rule] = {
    "trials": lower_is_looser(),
    "reducer": looser_in_order("majority", "mode"),
    "fixtures": fixtures,
    "sees": _sees,
    "calibration": _calibration,
}
_CALIBRATION: Mapping[str, Rule] = {
    "min_kappa": lower_is_looser(),
    "use": looser_in_order("interval", "estimate"),
}
