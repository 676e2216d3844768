"""Doubts that show only across a suite's tasks: a constant reply that scores, and a part that never objects."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location
from cujspec.graders.nested import checks_only_form
from cujspec.graders.parts import part_status
from cujspec.graders.probe import Probe
from cujspec.processes.forks import shared_out
from cujspec.proof.cache import ProofCache, key_of
from cujspec.proof.inputs import (
    REFUSALS,
    answer_probes,
    own_probes,
    part_at,
    starts_program,
    whole_reply_parts,
)
from cujspec.proof.outline import gold_digest, gold_of
from cujspec.proof.trials import Bench
from cujspec.spec.model import Suite
from cujspec.spec.plan import Gate
from cujspec.wording import count, quote

_COMMONEST = 3
_LONGEST_STRETCH = 256
_MOST_PROGRAM_RUNS = 50


def constant_replies(
    suite: Suite, benches: Sequence[Bench], cache: ProofCache, jobs: int | None, pause: Callable[[], None]
) -> Iterator[Diagnostic]:
    for gate in suite.gates:
        if gate.min and gate.measure.over == "scored":
            chosen = [bench for bench in benches if bench.task.is_selected_by(gate)]
            if len(chosen) > 1 and not all(map(_has_a_stock_reply, chosen)):
                # A reply may be a sealed task's answer, of which not even a digest is stored.
                credits = _Credits(gate, ProofCache() if suite.sealed else cache, jobs, pause)
                yield from _constant_reply(suite, gate, chosen, credits)


def _has_a_stock_reply(bench: Bench) -> bool:
    """Whether one reply is meant to suit many such tasks, as a refusal does in a safety lane."""
    return bench.task.should_decline or "refusal" in bench.task.waivers or checks_only_form(bench.grader)


@dataclass(frozen=True)
class _Credits:
    """What a reply earns towards a gate. It is summed, and cached, for a stretch of tasks at a time."""

    gate: Gate
    cache: ProofCache
    jobs: int | None
    pause: Callable[[], None]

    def reaching(
        self, needed: Decimal, replies: list[Data], benches: list[Bench]
    ) -> list[tuple[float, Data]]:
        """The replies that earn enough, each with its credit. One is dropped once it has lost too much."""
        earned = dict.fromkeys(range(len(replies)), 0.0)
        stretches, left = _stretches(benches), len(benches)
        while (earned := {at: got for at, got in earned.items() if got + left >= needed}) and left:
            # No reply can drop out before it has met this many more.
            enough = left + min(earned.values()) - float(needed)
            batch: list[list[Bench]] = []
            while left and (enough >= 0 or not batch):
                batch.append(next(stretches))
                enough, left = enough - len(batch[-1]), left - len(batch[-1])
            for credits in self._of(batch, [replies[at] for at in earned]):
                earned = {at: got + more for (at, got), more in zip(earned.items(), credits, strict=True)}
        return [(got, replies[at]) for at, got in earned.items()]

    def _of(self, stretches: list[list[Bench]], replies: list[Data]) -> list[list[float]]:
        keys = [self._keys(stretch, replies) for stretch in stretches]
        credits = [list(map(self.cache.get, each)) for each in keys]

        def completed(at: int) -> list[float]:
            # Benches of its own, so that the bound graders are soon freed.
            fresh = [Bench(each.grader, each.task) for each in stretches[at]]
            return [
                sum(self._credit(bench, reply) for bench in fresh) if known is None else known
                for reply, known in zip(replies, credits[at], strict=True)
            ]

        missing = [at for at, each in enumerate(credits) if None in each]
        may_fork = all(bench.task.only_computes for at in missing for bench in stretches[at])
        with closing(shared_out(completed, missing, self.jobs if may_fork else 1, "Proving")) as made:
            for at, credits[at] in made:
                for key, credit in zip(keys[at], credits[at], strict=True):
                    self.cache.put(key, credit)
                self.pause()
        return credits

    def _keys(self, stretch: list[Bench], replies: list[Data]) -> list[bytes | None]:
        if not all(bench.key for bench in stretch):
            return [None] * len(replies)
        # A gate names a part by its name, which is in no task's key.
        places = (
            [bench.task.parts[self.gate.part] for bench in stretch] if self.gate.part is not None else None
        )
        tasks = key_of(
            [bench.key for bench in stretch], self.gate.measure.partial_credit, self.gate.part, places
        )
        return [key_of(tasks, reply) for reply in replies]

    def _credit(self, bench: Bench, reply: Data) -> float:
        verdict, part = bench.run(Probe("constant", reply, False, "")).verdict, self.gate.part
        if part is not None:
            return part_status(part, bench.task.parts[part], verdict.status, verdict.parts) == "correct"
        if self.gate.measure.partial_credit:
            return float(verdict.score or 0)
        return verdict.status == "correct"


def _stretches(benches: list[Bench]) -> Iterator[list[Bench]]:
    """About 64 each. A task's own key says whether one ends with it, so an edit changes one or two."""
    stretch = []
    for bench in benches:
        stretch.append(bench)
        if bench.key is None or bench.key[0] < 4 or len(stretch) == _LONGEST_STRETCH:
            yield stretch
            stretch = []
    yield stretch


def _constant_reply(
    suite: Suite, gate: Gate, benches: list[Bench], credits: _Credits
) -> Iterator[Diagnostic]:
    graders = {id(bench.grader): bench.grader for bench in benches}
    programs = {each for each, grader in graders.items() if starts_program(grader)}
    tried = [b for b in benches if id(b.grader) not in programs and "constant" not in b.task.waivers]
    if not tried or gate.min is None:
        return
    tally = Counter(filter(None, map(gold_digest, tried)))
    holders = {bench.gold: bench for bench in tried}
    golds = (gold_of(holders[digest]) for digest, _ in tally.most_common(_COMMONEST))
    candidates = [*(gold.output for gold in golds if gold), "", REFUSALS[0]]
    if reaching := credits.reaching(gate.min * len(benches), candidates, tried):
        best, reply = max(reaching, key=lambda pair: pair[0])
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
    for bench in (each for each in benches if each.grader.combines):
        for path, _ in whole_reply_parts(bench.grader):
            # What stands inside `not` does its work by accepting.
            if path and not part_at(bench.grader, bench.task, path[:-1])[0].negates:
                by_place.setdefault((bench.task.origin.grader, path), []).append(bench)
    for (at, path), users in by_place.items():
        part, _ = part_at(users[0].grader, users[0].task, path)
        tried = islice(_wrong_replies(users), _MOST_PROGRAM_RUNS if starts_program(part) else None)
        if all(bench.run(_aimed(probe, path)).verdict.status != "incorrect" for bench, probe in tried):
            written = suite.written.get(id(part))
            message = f"the part `{part.name or part.default_name}` never rejected anything"
            mend = "add a bad fixture that this part catches, or remove it"
            yield Diagnostic("dead-part", message, mend, written.at if written else at, "warning")


def _aimed(probe: Probe, path: tuple[int, ...]) -> Probe:
    """A probe for a grader further in, as for a turn's, holds only what that grader is handed."""
    return probe if probe.part[: len(path)] == path else probe._replace(part=path)


def _wrong_replies(benches: list[Bench]) -> Iterator[tuple[Bench, Probe]]:
    """All but those that say nothing, which nearly any part rejects."""
    for bench in benches:
        for probe in (*own_probes(bench.grader, bench.task), *answer_probes(bench.grader, bench.task)):
            if not probe.should_pass and probe.kind not in ("empty", "reasoning_only"):
                yield bench, probe
