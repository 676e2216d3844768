"""The files that stand beside a spec."""

from pathlib import Path

from cujspec.errors import InputError
from cujspec.spec.model import Suite

LOCK_SUFFIX = ".cuj.lock"
SCORINGS_SUFFIX = ".cuj.scorings"
RUNS_SUFFIX = ".cuj.runs"

_SPEC_SUFFIXES = (".cuj.yaml", ".cuj.yml", ".cuj.json", ".yaml", ".yml", ".json")


def beside(path: Path, suffix: str) -> Path:
    """For NAME.cuj.yaml or NAME.cuj.lock, the file NAME + `suffix` in the same folder."""
    own = next((each for each in (LOCK_SUFFIX, *_SPEC_SUFFIXES) if path.name.lower().endswith(each)), "")
    return path.with_name(path.name[: len(path.name) - len(own)] + suffix)


def is_lock(path: Path) -> bool:
    return path.name.lower().endswith(".lock")


def spec_of(lock_path: Path) -> Path | None:
    """The spec that stands beside a lock."""
    return next((spec for each in _SPEC_SUFFIXES if (spec := beside(lock_path, each)).is_file()), None)


def spec_path(suite: Suite) -> Path:
    """The spec's path as it was given, unless the current folder has changed since."""
    if suite.path is None:
        raise InputError("this suite was not read from a spec, so it has no lock: load the spec itself")
    if suite.path.parent.resolve() == suite.root.resolve():
        return suite.path
    return suite.root / suite.path.name


def lock_path(suite: Suite) -> Path:
    return beside(spec_path(suite), LOCK_SUFFIX)
