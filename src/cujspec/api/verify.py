"""`verify`: check specs, and a run, against their locks."""

from collections.abc import Sequence
from pathlib import Path

from cujspec.analysis.history import once_each
from cujspec.errors import CujspecError, InputError
from cujspec.lock.file import read_lock
from cujspec.lock.finding import locks_under
from cujspec.lock.names import LOCK_SUFFIX, beside, is_lock, spec_of
from cujspec.lock.verification import Remark, ScoredRun, Verification, verify_suite
from cujspec.runs.history import counted_under
from cujspec.runs.regrade import check_records
from cujspec.runs.store.folder import Run, open_run
from cujspec.sealing import find_key
from cujspec.spec.load import resolve_suite


def verify(
    spec: str | Path,
    *,
    run: str | Path | None = None,
    require_commit: bool = False,
    key_file: str | Path | None = None,
) -> Verification:
    """Check a spec against its lock and the lock against git, which needs no key and runs no code.

    With `run`, its stored outputs are graded again, which runs the graders. Sealed ones need the key.
    """
    path = Path(spec)
    if is_lock(path):
        found = spec_of(path)
        if found is None and not path.exists():
            raise InputError(f"there is no file {path}: check its path")
        if found is None:
            mend = "if the spec was renamed, rename the lock as well"
            return Verification(
                path, problems=[Remark("no-spec", f"no spec stands beside this lock: {mend}")]
            )
        path = found
    if run is None:
        result = verify_suite(resolve_suite(path), require_commit=require_commit)
    else:
        opened = open_run(run, find_key(key_file))
        result = verify_suite(resolve_suite(path), _scored(opened), require_commit=require_commit)
        check_records(result, opened, require_commit=require_commit)
    if result.head:
        runs = once_each(counted_under(read_lock(beside(path, LOCK_SUFFIX)), path))
        result.gated_runs = [each._asdict() for each in runs]
    return result


def verify_all(
    paths: Sequence[Path],
    *,
    run: Path | None = None,
    require_commit: bool = False,
    key_file: Path | None = None,
) -> list[Verification]:
    """Verify each spec, and every lock in each folder. Among several, one that is invalid stops no other."""
    if len(paths) == 1 and not paths[0].is_dir():
        return [verify(paths[0], run=run, require_commit=require_commit, key_file=key_file)]
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"there is no file or folder {missing[0]}: check its path")
    found: list[Path] = []
    for path in paths or [Path()]:
        found += locks_under(path) if path.is_dir() else [path]
    if run is not None:
        if len(found) != 1:
            raise InputError(
                "--run is checked against one spec: name it, as in `cujspec verify SPEC --run RUN`"
            )
        return [verify(found[0], run=run, require_commit=require_commit, key_file=key_file)]
    if (require_commit or paths) and not found:
        raise CujspecError("no lock was found: make one with `cujspec lock SPEC --commit`")
    results = []
    for path in dict.fromkeys((spec_of(each) or each) if is_lock(each) else each for each in found):
        try:
            results.append(verify(path, require_commit=require_commit))
        except CujspecError as error:
            results.append(Verification(path, problems=[Remark("unreadable-spec", str(error))]))
    return results


def _scored(run: Run) -> ScoredRun:
    config = run.config
    return ScoredRun(
        run.path, run.suite, config.hash, config.registration["kind"], config.commit, run.engine()
    )
