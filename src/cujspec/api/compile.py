"""Proving a spec and writing its build."""

from dataclasses import dataclass
from pathlib import Path

from cujspec.api.suite import AnyPath, Checked, check
from cujspec.emit.build import TARGETS, write_build
from cujspec.errors import CujspecError, InputError
from cujspec.spec.checks import NEEDS_KEY
from cujspec.wording import suggest


@dataclass(frozen=True)
class Compiled:
    checked: Checked
    folder: Path | None  # None if the proof failed, and so nothing was written.
    files: tuple[str, ...] = ()


def compile_spec(
    path: AnyPath,
    out: AnyPath | None = None,
    *,
    target: str = "python",
    key_file: AnyPath | None = None,
    jobs: int | None = None,
) -> Compiled:
    """Prove the spec and, if it holds, write its build to `out`: by default build/NAME."""
    if target not in TARGETS:
        raise InputError(f"there is no target `{target}`: {suggest(target, TARGETS, 'targets')}")
    checked = check(path, key_file=key_file, keep_probes=True, jobs=jobs)
    if not checked.ok:
        return Compiled(checked, None)
    suite = checked.proven()
    if suite.sealed and suite.key is None:
        raise CujspecError(f"a build needs every task proven, and some are sealed: {NEEDS_KEY}")
    folder = Path(out) if out is not None else Path("build", Path(path).stem.removesuffix(".cuj"))
    return Compiled(checked, folder, tuple(write_build(suite, checked.proof.held, folder, target)))
