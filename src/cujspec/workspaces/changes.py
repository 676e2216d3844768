"""A change to a workspace: `{"files": {NAME: TEXT or null}, "output": what the agent printed}`.

`{"patch": DIFF}` may stand for the files.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import accumulate
from pathlib import Path

from cujspec import limits
from cujspec.data import Data, as_list, as_text
from cujspec.errors import InputError
from cujspec.wording import quote
from cujspec.workspaces.files import copy_files, is_binary, scratch_folder, settler, text_of, with_lf
from cujspec.workspaces.listing import (
    files_in,
    folder_of,
    ignores,
    matcher,
    state_files,
    without_local_files,
    workspace_files,
)
from cujspec.workspaces.options import Workspace, inner_name
from cujspec.workspaces.patches import apply_patch, diff_in, is_diff
from cujspec.workspaces.setup import prepared_folder

# Past this many pairs of lines, difflib could take minutes, and the file is shown as replaced.
_DIFF_PAIRS = 25_000_000
# How much of ignored files a diff shows, in characters: state is small, and build output is not.
_IGNORED_SHOWN = 20_000
_MOST_NAMED = 20
_STATEMENTS = "sql"
# Committed rows may be only in the log, and uncommitted ones may need the journal to undo them.
SQLITE_SIDE_FILES = ("-wal", "-journal")


class BadChange(Exception):
    """A change that cannot be applied. It is the failure of whoever made it."""


class BadPatch(BadChange):
    """A diff that does not fit the workspace."""


def is_change(output: Data) -> bool:
    if not isinstance(output, Mapping):
        return False
    is_patch = isinstance(output.get("patch"), str) and output.keys() <= {"patch", "output"}
    return is_patch or isinstance(output.get("files"), Mapping)


def has_edits(output: Data) -> bool:
    return is_change(output) and bool(output.get("files") or output.get("patch"))


def as_change(output: Data) -> Data:
    """For a grader that reads only the workspace: text that is a diff, as the change that it stands for."""
    if isinstance(output, str) and (diff := diff_in(output)):
        return {"patch": diff, "output": output}
    # An agent that could have acted, and only quotes a diff in passing, has changed nothing.
    untouched = is_change(output) and not has_edits(output)
    if untouched and isinstance(printed := said(output), str) and is_diff(printed):
        return {**output, "patch": printed}
    return output


def statements_of(output: Data) -> list[str]:
    """The SQL of `{sql: STATEMENT, output: …}`, which stands for a change to the workspace's database."""
    if not (
        isinstance(output, Mapping) and (is_change(output) or output.keys() - {"output"} == {_STATEMENTS})
    ):
        return []
    return [each for each in as_list(output.get(_STATEMENTS)) if isinstance(each, str)]


def said(output: Data) -> Data:
    """What the agent printed, if the output is a change. Any other output is all that it said."""
    if not (is_change(output) or (statements_of(output) and "output" in output)):
        return output
    printed = output.get("output")
    return "" if printed is None else printed


def files_after(
    root: Path, workspace: Workspace | None, output: Data, *, sealed: bool = False
) -> dict[str, str | None]:
    """As `changed_files`, with what its patch makes. Raises BadChange, and CujspecError without git."""
    patch = output.get("patch") if is_change(output) else None
    if not (isinstance(patch, str) and patch.strip()):
        return changed_files(output)
    with scratch_folder() as scratch:
        (copy := scratch / "work").mkdir()
        copy_files(*starting_files(root, workspace, sealed=sealed), copy)
        if fault := apply_patch(copy, patch):
            raise BadPatch(f"the patch does not apply: {fault}")
        patched = changes_in(root, workspace, copy, sealed=sealed)
    return changed_files(patched) | changed_files(output)


def changed_files(output: Data) -> dict[str, str | None]:
    """The `files` of a change, by tidy names, and none for any other output. Raises BadChange."""
    if not is_change(output):
        return {}
    files = {}
    for written, text in output.get("files", {}).items():
        name = inner_name(str(written))
        if name is None:
            raise BadChange(f"the change names {quote(written)}, which is not a file inside the workspace")
        files[name] = None if text is None else as_text(text)
    return files


def binary_files(output: Data) -> dict[str, str]:
    """Those of `changed_files` that are not text, and none if the change is bad."""
    try:
        return {name: text for name, text in changed_files(output).items() if text and is_binary(text)}
    except BadChange:
        return {}


def inline_change(value: Data, folder: Path) -> Data:
    """Turn `{dir: PATH}` into `{files: …}`. Any `files` beside it are laid on top. Raises InputError."""
    if not (isinstance(value, Mapping) and isinstance(value.get("dir"), str)):
        return value
    source = folder / value["dir"]
    if not os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"`dir: {value['dir']}` is not a folder; its path is relative to the file it is in")
    try:
        files = {
            name: _read(source / name) for name in without_local_files(source, files_in(source, folder, None))
        }
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    if is_change(value):
        files |= value["files"]
    return {key: item for key, item in value.items() if key != "dir"} | {"files": files}


def file_text(root: Path, workspace: Workspace | None, output: Data, name: str) -> str | None:
    """A file as the change leaves it, with LF line ends. None if it is absent, or the change is bad.

    Raises BadPatch.
    """
    try:
        files = files_after(root, workspace, as_change(output) if workspace else output)
    except BadPatch:
        raise
    except BadChange:
        return None
    tidy = inner_name(name)
    if tidy in files:
        text = files[tidy]
        return text and with_lf(text).removeprefix("\ufeff")
    if workspace is None or tidy is None or tidy not in workspace_files(root, workspace):
        return None
    return _read(root / workspace.path / tidy).removeprefix("\ufeff")


def starting_files(
    root: Path, workspace: Workspace | None, *, sealed: bool = False
) -> tuple[Path, list[str]]:
    """The folder that copies are made from, and those of its files whose changes are kept."""
    if workspace is None:
        return root, []
    folder, names = prepared_folder(root, workspace, sealed=sealed), workspace_files(root, workspace)
    if workspace.setup:
        names = sorted(
            {*filter(lambda name: (folder / name).is_file(), names), *state_files(folder, workspace)}
        )
    return folder, names


def changes_in(root: Path, workspace: Workspace | None, copy: Path, *, sealed: bool = False) -> Data:
    """What was done to a fresh copy, as a change. Raises BadChange if it is too large to keep.

    Ignored files count like any other, as they do in a fixture: an agent's state is often one.
    """
    before, known = starting_files(root, workspace, sealed=sealed)
    try:
        present = state_files(copy, workspace) if copy.is_dir() else []
        deleted, written = _differences(before if workspace else copy, set(known), copy, present)
        left_out = _too_much_output(written, workspace)
        files: dict[str, str | None] = dict.fromkeys(deleted)
        room = limits.CHANGE_BYTES
        for name in sorted(written.keys() - left_out):
            room -= written[name]
            if room < 0:
                raise BadChange(
                    f"the changes come to over {limits.CHANGE_BYTES // limits.MIB} MiB at `{name}`; "
                    "if that is build output, add its folder to the workspace's `ignore`"
                )
            files[name] = text_of((copy / name).read_bytes())
    except (OSError, InputError, RecursionError) as error:
        raise BadChange(f"the workspace was left unreadable: {error}") from None
    change = {"files": dict(sorted(files.items()))}
    return change | {"left_out": sorted(left_out)[:_MOST_NAMED]} if left_out else change


def _differences(
    before: Path, known: set[str], copy: Path, present: list[str]
) -> tuple[list[str], dict[str, int]]:
    """The files that are gone, and the size of each that is new or changed."""
    deleted, written = [], {}
    settled, top = settler(before), copy.resolve()
    for name in known.union(present):
        path = copy / name
        if not (path.is_file() and path.resolve().is_relative_to(top)):
            if not (path.is_symlink() and (before / name).is_symlink()):
                deleted.append(name)
        elif name not in known or not _same(path, (before / name).read_bytes(), partial(settled, name)):
            written[name] = path.stat().st_size
    return deleted, written


def _too_much_output(sizes: Mapping[str, int], workspace: Workspace | None) -> set[str]:
    """Of the files in folders that `ignore` names, the smallest are kept, as far as there is room."""
    ignored = matcher(workspace.ignore if workspace else ())
    names = sorted((size, name) for name, size in sizes.items() if "/" in name and ignored(folder_of(name)))
    totals = accumulate(size for size, _ in names)
    return {name for (_, name), total in zip(names, totals, strict=True) if total > limits.IGNORED_BYTES}


def as_diff(root: Path, workspace: Workspace | None, output: Data) -> str:
    """The change as a unified diff."""
    if is_change(output) and not output.get("files") and isinstance(patch := output.get("patch"), str):
        return patch
    try:
        files = files_after(root, workspace, output)
    except BadChange as bad:
        return f"{bad}\n"
    known = set(workspace_files(root, workspace))
    lines: list[str] = []
    ignored, room = ignores(root, workspace), _IGNORED_SHOWN
    for name, text in sorted(
        files.items(), key=lambda item: (ignored(item[0]) and len(item[1] or ""), item[0])
    ):
        if name not in known and ignored(name) and (room := room - len(text or "") - 100) < 0:
            lines.append("Further ignored files, such as build output, are not shown\n")
            break
        old = None
        if workspace and name in known:
            old = _read(root / workspace.path / name)
        lines += file_diff(name, old, text and with_lf(text))
    return "".join(lines)


def file_diff(name: str, old: str | None, new: str | None) -> Iterator[str]:
    from difflib import unified_diff

    if old == new:
        return
    shown = name if name.isprintable() else ascii(name)
    left = "/dev/null" if old is None else f"a/{shown}"
    right = "/dev/null" if new is None else f"b/{shown}"
    if is_binary(old or "") or is_binary(new or ""):
        yield f"Binary files {left} and {right} differ\n"
        return
    yield f"--- {left}\n+++ {right}\n"
    before, after = _lines(old or ""), _lines(new or "")
    if len(before) * len(after) > _DIFF_PAIRS:
        head = f"@@ -1,{len(before)} +1,{len(after)} @@\n"
        body = [head, *(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    else:
        body = list(unified_diff(before, after))[2:]
    for line in body:
        yield line
        if not line.endswith("\n"):
            yield "\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]+\n?|\n", text)


def _read(path: Path) -> str:
    return with_lf(text_of(path.read_bytes()))


def _same(file: Path, original: bytes, settled: Callable[[bytes], bytes]) -> bool:
    """Whether they differ at most in their line ends."""
    return file.stat().st_size <= 2 * len(original) and settled(file.read_bytes()) == settled(original)
