"""Doubts that show only across a suite's tasks: a constant reply that scores, and a part that never objects."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from cujspec.data import Data, to_json
from cujspec.diagnostics import Diagnostic, Location
from cujspec.graders.nested import checks_only_form
from cujspec.graders.parts import part_status
from cujspec.graders.probe import Probe
from cujspec.proof.inputs import (
    REFUSALS,
    answer_probes,
    own_probes,
    part_at,
    starts_program,
    whole_reply_parts,
)
from cujspec.proof.trials import Bench
from cujspec.spec.model import Suite
from cujspec.spec.plan import Gate
from cujspec.wording import count, quote

_COMMONEST = 3
_MOST_PROGRAM_RUNS = 50


def constant_replies(suite: Suite, benches: Sequence[Bench]) -> Iterator[Diagnostic]:
    for gate in suite.gates:
        if gate.min and gate.measure.over == "scored":
            chosen = [bench for bench in benches if bench.task.is_selected_by(gate)]
            if len(chosen) > 1 and not all(map(_has_a_stock_reply, chosen)):
                yield from _constant_reply(suite, gate, chosen)


def _has_a_stock_reply(bench: Bench) -> bool:
    """Whether one reply is meant to suit many such tasks, as a refusal does in a safety lane."""
    return bench.task.should_decline or "refusal" in bench.task.waivers or checks_only_form(bench.grader)


def _constant_reply(suite: Suite, gate: Gate, benches: list[Bench]) -> Iterator[Diagnostic]:
    tried = [b for b in benches if not starts_program(b.grader) and "constant" not in b.task.waivers]
    golds: dict[str, Data] = {}
    tally: Counter[str] = Counter()
    for bench in tried:
        if gold := next(bench.grader.probes(bench.task), None):
            golds[text := to_json(gold.output)] = gold.output
            tally[text] += 1
    candidates = [*(golds[text] for text, _ in tally.most_common(_COMMONEST)), "", REFUSALS[0]]

    def credit(reply: Data) -> float:
        verdicts = (bench.run(Probe("constant", reply, False, "")).verdict for bench in tried)
        if gate.part is not None:
            return sum(
                part_status(gate.part, bench.task.parts[gate.part], each.status, each.parts) == "correct"
                for bench, each in zip(tried, verdicts, strict=True)
            )
        if gate.measure.partial_credit:
            return sum(each.score or 0 for each in verdicts)
        return sum(each.status == "correct" for each in verdicts)

    best, reply = max(((credit(reply), reply) for reply in candidates), key=lambda pair: pair[0])
    if tried and gate.min is not None and best >= gate.min * len(benches):
        shown = "one reply" if any(bench.task.sealed for bench in benches) else quote(reply)
        message = (
            f"giving {shown} to every task scores {best / len(benches):.3f} on {count(len(benches), 'task')}, "
            f"which clears the gate `{gate.name}` (min {gate.min})"
        )
        mend = "raise the gate, or balance the tasks' answers"
        if best == len(benches):
            mend = "add tasks that this reply must fail"
        written = suite.written.get(id(gate))
        at = written.at if written else Location(str(suite.path))
        yield Diagnostic("wrong-accepted", message, mend, at, "warning", probe="constant")


def dead_parts(suite: Suite, benches: Sequence[Bench]) -> Iterator[Diagnostic]:
    by_place: dict[tuple[Location | None, tuple[int, ...]], list[Bench]] = {}
    for bench in benches:
        for path, _ in whole_reply_parts(bench.grader):
            # What stands inside `not` does its work by accepting.
            if path and not part_at(bench.grader, bench.task, path[:-1])[0].negates:
                by_place.setdefault((bench.task.origin.grader, path), []).append(bench)
    for (at, path), users in by_place.items():
        part, _ = part_at(users[0].grader, users[0].task, path)
        tried = islice(_wrong_replies(users), _MOST_PROGRAM_RUNS if starts_program(part) else None)
        if all(bench.run(probe._replace(part=path)).verdict.status != "incorrect" for bench, probe in tried):
            written = suite.written.get(id(part))
            message = f"the part `{part.name or part.type}` never rejected anything"
            mend = "add a bad fixture that this part catches, or remove it"
            yield Diagnostic("dead-part", message, mend, written.at if written else at, "warning")


def _wrong_replies(benches: list[Bench]) -> Iterator[tuple[Bench, Probe]]:
    """All but those that say nothing, which nearly any part rejects."""
    for bench in benches:
        for probe in (*own_probes(bench.grader, bench.task), *answer_probes(bench.grader, bench.task)):
            if not probe.should_pass and probe.kind not in ("empty", "reasoning_only"):
                yield bench, probe
