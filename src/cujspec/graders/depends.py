"""The files that a grader's `depends` names."""

from collections.abc import Iterable
from pathlib import Path

from cujspec.graders.base import Unusable
from cujspec.workspaces.listing import without_local_files


def depended_files(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """Raises Unusable."""
    return [file for pattern in patterns for file in _matches(folder, pattern)]


def _matches(folder: Path, pattern: str) -> list[Path]:
    if not pattern.strip("./") or Path(pattern).anchor:
        raise Unusable(
            f"`depends` cannot be {pattern!r}", "give a glob relative to this file", "invalid-value"
        )
    files = []
    for match in sorted(folder.glob(pattern)):
        # What git ignores, such as .env, is taken only if the pattern says something of its name.
        if match.is_dir():
            inside = [
                each.relative_to(match).as_posix() for each in sorted(match.rglob("*")) if each.is_file()
            ]
            files += [match / name for name in without_local_files(match, inside)]
        elif match.is_file() and (
            Path(pattern).name.strip("*.") or without_local_files(match.parent, [match.name])
        ):
            files.append(match)
    if not (files := [each for each in files if "__pycache__" not in each.parts]):
        raise Unusable(
            f"no file matches `{pattern}` in `depends`", "mend the glob, or remove it", "missing-file"
        )
    return files
