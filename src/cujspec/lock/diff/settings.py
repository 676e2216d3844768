"""What a change to a gate, the plan, the agent policy or a judge means."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cujspec.data import Data
from cujspec.options.changes import (
    CHANGES,
    TIGHTENS,
    WEAKENS,
    Change,
    Effect,
    Pair,
    apply,
    files,
    items,
    members,
    same,
    shown,
)
from cujspec.spec.judges import Judge, Model
from cujspec.spec.plan import AgentPolicy, Gate, Plan


def setting_changes(old: Data, new: Data) -> Iterator[Change]:
    """The changes outside the tasks, between two suites' forms."""
    whole = Pair("", old, new)
    yield from _gates(whole.at("gates"))
    yield from about("plan", members(Pair("", old.get("plan"), new.get("plan")), Plan))
    yield from about("agent", members(Pair("", old.get("agent"), new.get("agent")), AgentPolicy))
    for name, pair in _named(whole.at("judges")):
        yield from about(f"judge {name}", _judge(pair))
    for name, pair in _named(whole.at("roles")):
        yield from about(f"role {name}", _role(pair))
    yield from about("judges and roles", apply(files, whole.at("files")))


def about(subject: str, changes: Iterable[Change]) -> Iterator[Change]:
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
            yield from about(f"gate {name}", members(each, Gate))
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


def _judge(pair: Pair) -> Iterator[Change]:
    if pair.old is None:
        yield Change(CHANGES, "", "added")
    elif pair.new is None:
        yield Change(WEAKENS, "", "removed")
    else:
        yield from members(pair, Judge)


def _role(pair: Pair) -> Iterator[Change]:
    """A panel that only loses models is easier to sway."""
    if pair.old is None or pair.new is None:
        yield Change(CHANGES, "", "added" if pair.new else "removed")
    elif len(pair.old) == len(pair.new):
        for number, (old, new) in enumerate(zip(pair.old, pair.new, strict=True)):
            yield from members(Pair(f"models[{number}]", old, new), Model)
    else:
        loss: Effect = WEAKENS if len(pair.new) < len(pair.old) else CHANGES
        yield from apply(items(CHANGES, loss), pair._replace(key="models"))
