"""Which files belong to a workspace.

The answer must be the same in a clone, an archive and a build. So .gitignore files decide, and no setting of
git's. Those above the spec's folder, which travel with no build, leave out only what a clone would lack.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from cujspec.errors import InputError
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.pauses import pause
from cujspec.workspaces.repository import repository_of, tracked_in

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

BUNDLE_MARK = "suite.json"  # It stands beside the folder `files` of a build or a snapshot.
_NEVER = frozenset({".git", "__pycache__", ".pytest_cache", ".DS_Store"})
_OF_TOOLS = frozenset("node_modules .venv venv .tox .nox .mypy_cache .ruff_cache .gradle .next".split())  # noqa: SIM905


class _Rules(NamedTuple):
    """One .gitignore. A workspace name reaches it with `strip` taken off and `prefix` put on."""

    spec: "GitIgnoreSpec"
    strip: str = ""
    prefix: str = ""


def workspace_folder(root: Path, workspace: Workspace) -> Path:
    folder = root / workspace.path
    if not folder.is_dir():
        raise InputError(
            f"the workspace `{workspace.path}` is not a folder; its path is relative to the file it is in"
        )
    return folder


def workspace_files(root: Path, workspace: Workspace | None) -> list[str]:
    """The files that are hashed and copied, as sorted POSIX paths inside the workspace's folder."""
    if workspace is None:
        return []
    folder = workspace_folder(root, workspace)
    return without_local_files(folder, files_in(folder, root, workspace))


def without_local_files(folder: Path, names: list[str]) -> list[str]:
    """Without those that the repository ignores and does not track, such as .env."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 - links stay as the user sees them
    top = repository_of(folder)
    if top is None or any(_is_in_bundle(each) for each in (folder, *folder.parents)):
        return names
    steps = folder.relative_to(top).parts
    outer = [
        rules
        for depth in range(len(steps))
        for rules in _rules_in(top.joinpath(*steps[:depth]), prefix="/".join(steps[depth:]) + "/")
    ]

    covered = _covering(folder, tuple(map(_sparing_the_folder, outer)))
    local = {name for name in names if covered(name) and PurePosixPath(name).name != ".gitignore"}
    if local:
        local -= tracked_in(folder)
    return [name for name in names if name not in local]


def _is_in_bundle(folder: Path) -> bool:
    return folder.name == "files" and folder.with_name(BUNDLE_MARK).is_file()


def folder_of(name: str) -> str:
    """`a/` for `a/b` and for `a/b/`."""
    return name[: name.rstrip("/").rfind("/") + 1]


def _sparing_the_folder(rules: _Rules) -> _Rules:
    """Without the patterns that ignore all of it, as `*` does. The spec names it, so it is wanted."""
    patterns = (each for each in rules.spec.patterns if not _names_itself(each, rules.prefix + "\x01"))
    return rules._replace(spec=_spec(tuple(str(getattr(each, "pattern", "")) for each in patterns)))


def outer_ignore_files(root: Path, workspace: Workspace) -> list[str]:
    """The files that `_outer_rules` reads, from the suite's root."""
    names = [(each / ".gitignore").as_posix() for each in PurePosixPath(workspace.path).parents]
    return [name for name in names if ".." not in workspace.path.split("/") and (root / name).is_file()]


def files_in(folder: Path, root: Path, workspace: Workspace | None) -> list[str]:
    """Those of a folder's files that neither `ignore` nor a .gitignore names."""
    workspace = workspace or Workspace(path=".")
    excluded = matcher(workspace.ignore)
    return _listed(folder, workspace, _outer_rules(root, workspace), lambda entry, name: not excluded(name))


def state_files(copy: Path, workspace: Workspace | None) -> list[str]:
    """Every file of a copy, ignored or not, but for installed packages, caches, and links that lead out."""
    top = copy.resolve()

    def wanted(entry: os.DirEntry[str], name: str) -> bool:
        path = Path(entry.path)
        is_rust_output = entry.name == "target" and path.with_name("Cargo.toml").exists()
        if name.endswith("/") and (entry.name in _OF_TOOLS or is_rust_output):
            return False
        return not entry.is_symlink() or path.resolve().is_relative_to(top)

    return _listed(copy, workspace, None, wanted)


def _listed(
    folder: Path,
    workspace: Workspace | None,
    rules: tuple[_Rules, ...] | None,
    wanted: Callable[[os.DirEntry[str], str], bool],
) -> list[str]:
    """With None for `rules`, no .gitignore is read."""
    linked = linked_names(workspace)

    def listed(entry: os.DirEntry[str], name: str) -> bool:
        return entry.name not in _NEVER and name.rstrip("/") not in linked and wanted(entry, name)

    try:
        return sorted(_walk(folder, "", rules, listed, frozenset({folder.resolve()})))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def ignores(root: Path, workspace: Workspace | None) -> Callable[[str], bool]:
    """A test of whether `ignore` or a .gitignore names a file, which need not exist."""
    if workspace is None:
        return lambda name: False
    excluded, covered = (
        matcher(workspace.ignore),
        _covering(root / workspace.path, _outer_rules(root, workspace)),
    )
    return lambda name: excluded(name) or covered(name)


def _covering(folder: Path, outer: tuple[_Rules, ...]) -> Callable[[str], bool]:
    @cache
    def rules_within(inside: str) -> tuple[_Rules, ...]:
        above = rules_within(folder_of(inside)) if inside else outer
        return above + _rules_in(folder / inside, strip=inside)

    @cache
    def covered(name: str) -> bool:
        inside = folder_of(name)
        return bool(inside and covered(inside)) or _ignored(name, rules_within(inside))

    return covered


def linked_names(workspace: Workspace | None) -> tuple[str, ...]:
    return tuple(PurePosixPath(name).as_posix() for name in workspace.link) if workspace else ()


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of names against patterns written as in .gitignore."""
    lines = tuple(patterns)
    return _spec(lines).match_file if lines else lambda name: False


@lru_cache(maxsize=256)
def _spec(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def valid(line: str) -> bool:  # Git passes over a pattern that it cannot read.
        try:
            GitIgnoreSpec.from_lines([line])
        except Exception:
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(valid, lines))


def _rules_in(folder: Path, strip: str = "", prefix: str = "") -> tuple[_Rules, ...]:
    file = folder / ".gitignore"
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return ()
    lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
    return (_Rules(_spec(tuple(lines)), strip, prefix),)


def _outer_rules(root: Path, workspace: Workspace) -> tuple[_Rules, ...]:
    """Those of the folders from the suite's down to the workspace, unless they ignore all of it."""
    steps = PurePosixPath(workspace.path).parts
    if ".." in steps or Path(workspace.path).is_absolute():
        return ()
    return tuple(
        rules
        for depth in range(len(steps))
        for rules in _rules_in(root.joinpath(*steps[:depth]), prefix="/".join(steps[depth:]) + "/")
        if not rules.spec.match_file(rules.prefix)
    )


def _ignored(name: str, rules: tuple[_Rules, ...]) -> bool:
    for spec, strip, prefix in reversed(rules):
        seen_as = prefix + name.removeprefix(strip)
        for pattern in reversed(list(spec.patterns)):
            if pattern.include is not None and _names_itself(pattern, seen_as):
                return bool(pattern.include)
    return False


def _names_itself(pattern: object, name: str) -> bool:
    """Whether the pattern matches this very name. pathspec also matches all below a matched folder."""
    written = str(getattr(pattern, "pattern", "")).rstrip()
    if written.endswith("/") and not name.endswith("/"):
        return False
    own = _own_regex(written)
    return own is not None and own(name.rstrip("/")) is not None


@lru_cache(maxsize=4096)
def _own_regex(written: str) -> Callable[[str], object] | None:
    regex = getattr(next(iter(_spec((written.rstrip("/"),)).patterns), None), "regex", None)
    if regex is None:
        return None
    return re.compile(regex.pattern.replace("(?P<ps_d>/)", "(?!)")).search


def _walk(
    folder: Path,
    inside: str,
    rules: tuple[_Rules, ...] | None,
    wanted: Callable[[os.DirEntry[str], str], bool],
    above: frozenset[Path],
) -> Iterator[str]:
    own: tuple[_Rules, ...] = ()
    if rules is not None:
        own = _rules_in(folder, strip=inside)
        rules += own
    found: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            pause()
            path = Path(entry.path)
            name = inside + entry.name
            if path.is_dir():
                name += "/"
            if (
                not (name.endswith("/") or path.is_file())
                or not wanted(entry, name)
                or _ignored(name, rules or ())
            ):
                continue
            if not name.endswith("/"):
                found.append(name)
            elif (real := path.resolve()) not in above:
                found += _walk(path, name, rules, wanted, above | {real})
    # A .gitignore that ignores itself must still travel with the files that it lets in.
    if own and found and f"{inside}.gitignore" not in found:
        found.append(f"{inside}.gitignore")
    yield from found
