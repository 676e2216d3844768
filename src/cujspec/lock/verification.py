"""Checking a spec, its history and a run against the lock. None of the spec's code runs."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cujspec.data import Data
from cujspec.lock.commit import source_names
from cujspec.lock.diff import Change, Side, changes_between
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.lock.file import DamagedLock, Head, Lock, read_lock
from cujspec.lock.git import why_no_repository
from cujspec.lock.history import History, broken_chain, find_history, unchecked_chain
from cujspec.lock.holdout import committed_scorings, scorings_in, scorings_path
from cujspec.lock.names import RUNS_SUFFIX, beside, lock_path, spec_path
from cujspec.spec.hashing import form_hashes, suite_form
from cujspec.spec.model import Suite
from cujspec.wording import count, listing


@dataclass(frozen=True)
class Remark:
    code: str
    message: str


@dataclass(frozen=True)
class ScoredRun:
    """What a run folder says of itself."""

    path: Path
    suite: Suite
    hash: str
    registration: str
    commit: str | None
    engine: dict[str, str]


@dataclass
class Verification:
    spec: Path
    hash: str | None = None
    head: Head | None = None
    commit: str | None = None
    committed_at: str | None = None
    pushed_to: list[str] = field(default_factory=list)
    holdout_scorings: int = 0
    gated_runs: list[Data] = field(default_factory=list)  # The lines of NAME.cuj.runs that count.
    run: ScoredRun | None = None
    digest: str | None = None  # Of the run, to publish.
    regraded: dict[str, int] | None = None
    changes: list[Change] = field(default_factory=list)
    problems: list[Remark] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    def note(self, remark: Remark, *, is_problem: bool) -> None:
        remarks = self.problems if is_problem else self.warnings
        remarks.append(remark)

    def as_data(self) -> Data:
        head, run = self.head, self.run
        return {
            "ok": self.ok,
            "spec": str(self.spec),
            "hash": self.hash,
            "locked_hash": head and head.hash,
            "locked_at": head and head.locked_at,
            "amendments": [each.as_data() for each in head.amendments] if head else [],
            "commit": self.commit,
            "committed_at": self.committed_at,
            "pushed_to": self.pushed_to,
            "holdout_scorings": self.holdout_scorings,
            "gated_runs": self.gated_runs,
            "run": run
            and {
                "path": str(run.path),
                "hash": run.hash,
                "registration": run.registration,
                "commit": run.commit,
                "digest": self.digest,
                "regraded": self.regraded,
            },
            "changes": [each.as_data() for each in self.changes],
            "problems": [vars(each) for each in self.problems],
            "warnings": [vars(each) for each in self.warnings],
        }


def verify_suite(suite: Suite, run: ScoredRun | None = None, *, require_commit: bool = False) -> Verification:
    path = lock_path(suite)
    result = Verification(spec_path(suite), suite.hash, run=run)
    result.holdout_scorings = _scorings(suite).total()
    if not path.exists():
        result.problems.append(_missing(suite, path))
        return result
    try:
        lock = read_lock(path)
        lock.check_form()
    except DamagedLock as error:
        result.problems.append(Remark("damaged-lock", str(error)))
        return result
    result.head = lock.head
    if lock.head.hash != suite.hash:
        result.changes = changes_between(Side.of_lock(lock), Side.of_suite(suite))
        mend = f"undo that, or put it on record with `cujspec lock {result.spec} --amend REASON`"
        result.problems.append(Remark("spec-changed", f"the spec has changed since it was locked: {mend}"))
    if moved := engine_changes(lock.head.engine, engine_versions(suite)):
        message = (
            f"a verdict may differ under the same hash, since the engine has changed: {', '.join(moved)}"
        )
        result.warnings.append(Remark("engine-changed", message))
    history = find_history(path, lambda: lock.form, lock.head.first_hash)
    if history:
        _check_history(result, suite, lock, history)
    if unchecked := unchecked_chain(path, history):
        result.commit, result.committed_at, result.pushed_to = None, None, []
        code = "shallow-history" if history else "unreadable-history"
        result.note(Remark(code, unchecked), is_problem=require_commit)
    elif result.commit is None:
        why = f"run `cujspec lock {result.spec} --commit`" if history else why_no_repository(path.parent)
        remark = Remark(
            "not-committed", f"the lock is in no commit, so nothing shows when it was made: {why}"
        )
        result.note(remark, is_problem=require_commit)
    if run:
        _check_run(result, run, lock, history, require_commit)
    return result


def _scorings(suite: Suite) -> Counter[bytes]:
    return _lines_of(scorings_path(suite))


def _lines_of(path: Path) -> Counter[bytes]:
    return scorings_in(path.read_bytes() if path.is_file() else b"")


def _missing(suite: Suite, path: Path) -> Remark:
    history = find_history(path, lambda: suite_form(suite), suite.hash)
    if history and history.versions:
        mend = f"`cujspec lock {spec_path(suite)}` puts it back, or with --amend continues it"
        return Remark("lock-deleted", f"{path} is gone, though there was {history.versions[-1]}: {mend}")
    return Remark("no-lock", f"there is no {path}: make it with `cujspec lock {spec_path(suite)}`")


def _check_history(result: Verification, suite: Suite, lock: Lock, history: History) -> None:
    repository = history.repository
    if fault := broken_chain(history, lock):
        result.problems.append(Remark("broken-chain", fault))
    if lost := (committed_scorings(history) - _scorings(suite)).total():
        message = (
            f"{scorings_path(suite)} has lost {count(lost, 'committed scoring')} of the holdout: "
            f"put back the lines that `git log --patch -- {scorings_path(suite)}` shows"
        )
        result.problems.append(Remark("scorings-lost", message))
    runs = beside(result.spec, RUNS_SUFFIX)
    if committed_scorings(history, RUNS_SUFFIX).keys() - _lines_of(runs).keys():
        message = f"{runs} has lost committed runs: put back the lines that `git log --patch -- {runs}` shows"
        result.problems.append(Remark("runs-lost", message))
    result.commit = history.commit_of(lock)
    if result.commit:
        result.committed_at = repository.date_of(result.commit)
        result.pushed_to = repository.pushed_to(result.commit)
        tracked = set(repository.names("ls-files", "-z", "--recurse-submodules"))
        if loose := [
            str(path) for path, name in source_names(suite, repository).items() if name not in tracked
        ]:
            message = f"a clone could not verify this lock, since git does not hold {listing(loose, 5)}"
            result.warnings.append(Remark("untracked-source", message))


def _check_run(
    result: Verification, run: ScoredRun, lock: Lock, history: History | None, require_commit: bool
) -> None:
    if fault := _run_fault(run, lock):
        result.problems.append(fault)
        return
    if run.commit is None:
        message = f"{run.path} was scored while the lock was in no commit, or its chain was unchecked"
        result.note(Remark("run-before-commit", message), is_problem=require_commit)
    elif not history or (run.commit, run.hash) not in {
        (v.edit.commit, v.head.hash) for v in history.versions
    }:
        message = (
            f"{run.path} was scored under commit {run.commit[:12]}, and the history here has no such commit "
            "of this lock: it was rebased or squashed, or is out of sight"
        )
        remark = Remark("run-commit-unknown", message)
        result.note(remark, is_problem=require_commit)
    if moved := engine_changes(lock.head.engine, run.engine):
        message = f"{run.path} was scored by another engine than the lock's: {', '.join(moved)}"
        result.warnings.append(Remark("engine-changed", message))


def _run_fault(run: ScoredRun, lock: Lock) -> Remark | None:
    if run.hash != lock.head.hash:
        message = f"{run.path} was scored under hash {run.hash[:12]}, not the lock's {lock.head.hash[:12]}"
        if later := [each for each in lock.head.amendments if each.from_hash == run.hash]:
            message += f"; that lock was amended on {later[-1].at} ({later[-1].reason})"
        return Remark("run-other-hash", f"{message}: score it again, or verify at the run's own commit")
    if run.registration == "exploratory":
        return Remark("run-exploratory", f"{run.path} is exploratory: score it again without --exploratory")
    # A snapshot keeps no sealed entry's templates, so the lock's stand in for them.
    form = {key: value for key, value in suite_form(run.suite).items() if key != "sealed"}
    form |= {key: lock.form[key] for key in lock.form.keys() & {"sealed"}}
    if form_hashes(form)[0] != run.hash:
        return Remark(
            "run-edited", f"the suite stored in {run.path} is not the one that was locked: score again"
        )
    return None
