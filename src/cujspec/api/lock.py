"""`lock`: fix a proven spec by its hash."""

from dataclasses import dataclass
from pathlib import Path

from cujspec.analysis.unreachable import unreachable
from cujspec.api.suite import load
from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import CujspecError, InputError, SpecError
from cujspec.judge.certificate import calibration_standing, certificate_path
from cujspec.lock.commit import gate_commit
from cujspec.lock.diff import Change
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.lock.file import Head, read_lock
from cujspec.lock.git import find_repository, why_no_repository
from cujspec.lock.locking import Written, lock_suite
from cujspec.lock.names import is_lock, spec_of, spec_path
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.model import Suite


@dataclass(frozen=True)
class Locked:
    action: str  # locked, amended, restored or unchanged.
    path: Path
    head: Head
    tasks: int
    gates: int
    changes: tuple[Change, ...]
    commit: str | None  # The first commit that holds the lock.
    made_commit: str | None  # The commit that this call made.
    warnings: tuple[Diagnostic, ...]

    def as_data(self) -> Data:
        return {
            "ok": True,
            "action": self.action,
            "lock": str(self.path),
            "hash": self.head.hash,
            "locked_at": self.head.locked_at,
            "tasks": self.tasks,
            "gates": self.gates,
            "commit": self.commit,
            "amendments": [each.as_data() for each in self.head.amendments],
            "changes": [each.as_data() for each in self.changes],
            "diagnostics": [each.as_data() for each in self.warnings],
        }


def lock_spec(
    spec: str | Path,
    *,
    amend: str | None = None,
    commit: bool = False,
    allow_unchecked: bool = False,
    key_file: Path | None = None,
    jobs: int | None = None,
) -> Locked:
    """Prove a spec and write its lock. `amend` is the reason for changing one; `commit` commits it."""
    spec = Path(spec)
    if is_lock(spec):
        spec = spec_of(spec) or spec
    if amend is not None and not amend.strip():
        raise InputError("--amend needs a reason: say why the lock changes")
    if commit and spec.is_file() and find_repository(spec.parent) is None:
        raise CujspecError(f"--commit needs git, and {why_no_repository(spec.parent)}. Nothing was locked.")
    suite = load(spec, key_file=key_file, jobs=jobs)
    if suite.sealed and suite.key is None:
        raise CujspecError(f"the sealed tasks must be proven before they are locked: {NEEDS_KEY}")
    if faults := _plan_faults(suite) or _gate_faults(suite):
        raise SpecError(faults)
    written = lock_suite(suite, amend and " ".join(amend.split()), allow_unchecked=allow_unchecked)
    warnings = [*suite.warnings, *_numbered(suite), *_uncalibrated(suite), *_engine_warning(suite, written)]
    held_by = written.history.commit_of(read_lock(written.path)) if written.history else None
    made = None
    if commit and written.history:
        calibrations = [path for name in suite.judges if (path := certificate_path(suite, name)).is_file()]
        made, notes = gate_commit(suite, written, written.history, calibrations)
        warnings += [Diagnostic("untracked-source", each, severity="warning") for each in notes]
    counts = (len(suite.tasks), len(suite.gates))
    return Locked(
        written.action,
        written.path,
        written.head,
        *counts,
        written.changes,
        held_by or made,
        made,
        tuple(warnings),
    )


def _plan_faults(suite: Suite) -> list[Diagnostic]:
    at = Location(str(spec_path(suite)))
    mend = "add the accuracy that you expect with no change, as in `plan: {baseline: 0.70, mde: 0.10}`"
    if suite.plan is None:
        return [Diagnostic("missing-plan", "a spec needs a `plan` to be locked", mend, at)]
    if suite.gates and suite.plan.baseline is None:
        return [Diagnostic("missing-baseline", "a plan with gates needs a `baseline` to be locked", mend, at)]
    return []


def _gate_faults(suite: Suite) -> list[Diagnostic]:
    mend = "add tasks, ease the threshold, or hold the estimate to it with `use: estimate`"
    return [
        Diagnostic(
            "unreachable-gate",
            f"no run could pass the gate `{gate.name}`: {why}",
            mend,
            suite.written[id(gate)].at,
        )
        for gate, why in unreachable(suite)
    ]


def _numbered(suite: Suite) -> list[Diagnostic]:
    entries = dict.fromkeys(task.origin.entry for task in suite.tasks.values() if task.origin.numbered)
    message = "these tasks' ids are row numbers, so a row put in or taken out renames all that follow it"
    mend = "give the dataset an `id` column, or the entry an `id` template"
    return [Diagnostic("row-number-ids", message, mend, entry, "warning") for entry in entries]


def _uncalibrated(suite: Suite) -> list[Diagnostic]:
    gates = {gate.measure.judge: gate for gate in reversed(suite.gates) if gate.measure.judge}
    return [
        Diagnostic(
            "uncalibrated-judge",
            f"the gate `{gate.name}` needs a calibrated judge, and `{name}` {standing['why']}",
            f"before you score, run `cujspec calibrate {spec_path(suite)} {name}`, and commit its result",
            suite.written[id(gate)].at,
            "warning",
        )
        for name, gate in sorted(gates.items())
        if not (standing := calibration_standing(suite, name))["passed"]
    ]


def _engine_warning(suite: Suite, written: Written) -> list[Diagnostic]:
    moved = engine_changes(written.head.engine, engine_versions(suite))
    message = f"the engine has changed since the lock was made: {', '.join(moved)}"
    mend = f"to put the new one on record, run `cujspec lock {spec_path(suite)} --amend REASON`"
    if moved:
        return [Diagnostic("engine-changed", message, mend, severity="warning")]
    return []
