"""`verify`: check specs, and a run, against their locks."""

from collections.abc import Sequence
from pathlib import Path

from cujspec.errors import CujspecError, InputError
from cujspec.lock.finding import locks_under
from cujspec.lock.names import is_lock, spec_of
from cujspec.lock.verification import Remark, ScoredRun, Verification, verify_suite
from cujspec.spec.load import resolve_suite


def verify(spec: str | Path, *, run: str | Path | None = None, require_commit: bool = False) -> Verification:
    """Check a spec against its lock and the lock against git. It needs no key and runs no code."""
    path = Path(spec)
    if is_lock(path):
        beside = spec_of(path)
        if beside is None and not path.exists():
            raise InputError(f"there is no file {path}: check its path")
        if beside is None:
            mend = "if the spec was renamed, rename the lock as well"
            return Verification(
                path, problems=[Remark("no-spec", f"no spec stands beside this lock: {mend}")]
            )
        path = beside
    scored = None if run is None else _scored(Path(run))
    return verify_suite(resolve_suite(path), scored, require_commit=require_commit)


def verify_all(
    paths: Sequence[Path], *, run: Path | None = None, require_commit: bool = False
) -> list[Verification]:
    """Verify each spec, and every lock in each folder. Among several, one that is invalid stops no other."""
    if len(paths) == 1 and not paths[0].is_dir():
        return [verify(paths[0], run=run, require_commit=require_commit)]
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
        return [verify(found[0], run=run, require_commit=require_commit)]
    if (require_commit or paths) and not found:
        raise CujspecError("no lock was found: make one with `cujspec lock SPEC --commit`")
    results = []
    for path in dict.fromkeys((spec_of(each) or each) if is_lock(each) else each for each in found):
        try:
            results.append(verify(path, require_commit=require_commit))
        except CujspecError as error:
            results.append(Verification(path, problems=[Remark("unreadable-spec", str(error))]))
    return results


def _scored(path: Path) -> ScoredRun:
    from cujspec.runs.store.folder import open_run

    run = open_run(path)
    config = run.config
    return ScoredRun(path, run.suite, config.hash, config.registration["kind"], config.commit, config.engine)
