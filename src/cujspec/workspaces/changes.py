"""A change to a workspace: `{"files": {NAME: TEXT or null}, "output": what the agent printed}`."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from cujspec import limits
from cujspec.data import Data, as_list, as_text
from cujspec.errors import InputError
from cujspec.wording import quote
from cujspec.workspaces.files import is_binary, settler, text_of, with_lf
from cujspec.workspaces.listing import files_in, workspace_files
from cujspec.workspaces.options import Workspace, inner_name
from cujspec.workspaces.setup import prepared_folder

# Past this many pairs of lines, difflib could take minutes, and the file is shown as replaced.
_DIFF_PAIRS = 25_000_000
_STATEMENTS = "sql"
# Committed rows may be only in the log, and uncommitted ones may need the journal to undo them.
SQLITE_SIDE_FILES = ("-wal", "-journal")


class BadChange(Exception):
    """A change that cannot be applied. It is the failure of whoever made it."""


def is_change(output: Data) -> bool:
    return isinstance(output, Mapping) and isinstance(output.get("files"), Mapping)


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


def changed_files(output: Data) -> dict[str, str | None]:
    """The files of a change, by tidy names, and none for any other output. Raises BadChange."""
    if not is_change(output):
        return {}
    files = {}
    for written, text in output["files"].items():
        name = inner_name(str(written))
        if name is None:
            raise BadChange(f"the change names {quote(written)}, which is not a file inside the workspace")
        files[name] = None if text is None else as_text(text)
    return files


def inline_change(value: Data, folder: Path) -> Data:
    """Turn `{dir: PATH}` into `{files: …}`. Any `files` beside it are laid on top. Raises InputError."""
    if not (isinstance(value, Mapping) and isinstance(value.get("dir"), str)):
        return value
    source = folder / value["dir"]
    if not os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"`dir: {value['dir']}` is not a folder; its path is relative to the file it is in")
    try:
        files = {name: _read(source / name) for name in files_in(source, folder, None)}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    if is_change(value):
        files |= value["files"]
    return {key: item for key, item in value.items() if key != "dir"} | {"files": files}


def file_text(root: Path, workspace: Workspace | None, output: Data, name: str) -> str | None:
    """A file as the change leaves it, with LF line ends. None if it is absent, or the change is bad."""
    try:
        files = changed_files(output)
    except BadChange:
        return None
    tidy = inner_name(name)
    if tidy in files:
        text = files[tidy]
        return text and with_lf(text).removeprefix("\ufeff")
    if workspace is None or tidy is None or tidy not in workspace_files(root, workspace):
        return None
    return _read(root / workspace.path / tidy).removeprefix("\ufeff")


def changes_in(root: Path, workspace: Workspace | None, copy: Path, *, sealed: bool = False) -> Data:
    """What was done to a fresh copy, as a change. Raises BadChange if it is too large to keep."""
    before, known = copy, set[str]()
    if workspace is not None:
        before = prepared_folder(root, workspace, sealed=sealed)
        known = {*workspace_files(root, workspace), *files_in(before, root, workspace)}
        known = {name for name in known if (before / name).is_file()}
    files: dict[str, str | None] = {}
    room, top = limits.CHANGE_BYTES, copy.resolve()
    try:
        settled = settler(before)
        present = files_in(copy, root, workspace, confined=True) if copy.is_dir() else []
        # Known files are compared even if the agent has since ignored them.
        names = known.union(present)
        # So is a database's log, which is often ignored and may hold its latest rows.
        logs = (f"{name}{suffix}" for name in names for suffix in SQLITE_SIDE_FILES)
        for name in sorted(names.union(log for log in logs if os.path.isfile(copy / log))):  # noqa: PTH113
            path = copy / name
            if not (path.is_file() and path.resolve().is_relative_to(top)):
                if not (path.is_symlink() and (before / name).is_symlink()):
                    files[name] = None
            elif name not in known or not _same(path, (before / name).read_bytes(), partial(settled, name)):
                room -= path.stat().st_size
                if room < 0:
                    raise BadChange(
                        f"the changes come to over {limits.CHANGE_BYTES // limits.MIB} MiB at `{name}`; "
                        "if that is build output, add it to the workspace's `ignore`"
                    )
                files[name] = text_of(path.read_bytes())
    except (OSError, InputError, RecursionError) as error:
        raise BadChange(f"the workspace was left unreadable: {error}") from None
    return {"files": files}


def as_diff(root: Path, workspace: Workspace | None, output: Data) -> str:
    """The change as a unified diff."""
    try:
        files = changed_files(output)
    except BadChange as bad:
        return f"{bad}\n"
    known = set(workspace_files(root, workspace))
    lines: list[str] = []
    for name, text in sorted(files.items()):
        old = None
        if workspace and name in known:
            old = _read(root / workspace.path / name)
        lines += _file_diff(name, old, text and with_lf(text))
    return "".join(lines)


def _file_diff(name: str, old: str | None, new: str | None) -> Iterator[str]:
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
