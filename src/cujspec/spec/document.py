"""A spec file's own keys, and the files that it includes."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cujspec import limits
from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import InputError, SpecError
from cujspec.graders.base import Grader
from cujspec.graders.case import Fixtures
from cujspec.graders.conversation import ChatMessage
from cujspec.graders.script import Turn
from cujspec.options import Options, option
from cujspec.options.declare import keys_of
from cujspec.options.placed import PlacedDict, place_of
from cujspec.options.reader import INVALID, Reader
from cujspec.packed import PARQUET, kind_of, opened
from cujspec.spec.judges import Judge, Model
from cujspec.spec.layout import Layout
from cujspec.spec.model import Task
from cujspec.spec.plan import AgentPolicy, Gate, Plan
from cujspec.spec.unsaved import unsaved_bytes
from cujspec.spec.yaml_tree import parse_yaml
from cujspec.tables import CELLS, LINES_OF_JSON
from cujspec.wording import suggest

SHARED_SECTIONS = ("graders", "roles", "judges")
_IN_AN_INCLUDE = ("cujspec", "name", "description", "include", *SHARED_SECTIONS)


@dataclass(frozen=True, kw_only=True)
class TaskEntry(Layout, Task):
    """A task, or with `from`, one task for each row of a dataset."""

    # A task keeps these in a plainer form: see conversations.py.
    prompt: str | tuple[ChatMessage, ...] = option(  # type: ignore[assignment]
        "What the model or agent is asked: text, or a list of {role, content} that ends with the user's.", ""
    )
    history: tuple[ChatMessage, ...] = ()
    turns: tuple[Turn, ...] = option(  # type: ignore[assignment]
        "In place of `prompt`: what the user says, turn by turn.", ()
    )
    dataset: str | None = option(
        "A JSONL, JSON, CSV, TSV, Parquet, YAML or sealed file, perhaps gzipped, or a glob of them. "
        "Every other string in this entry is a template over its rows.",
        None,
        key="from",
    )


@dataclass(frozen=True, kw_only=True)
class SpecFile(Options):
    """An evaluation: its tasks, their graders, and the thresholds that a run must clear."""

    cujspec: Literal[1] = option("The version of the spec language: 1.")
    name: str = option("The suite's name in reports. By default, the file's.", "")
    description: str = option("A note for readers. It is not hashed.", "")
    include: tuple[str, ...] = option(
        "Spec files whose graders, roles and judges this one may use.", (), lone=True
    )
    graders: Mapping[str, Grader] = option("Graders that tasks use by name.", {})
    tasks: tuple[TaskEntry, ...] = option("The tasks, written here or read from datasets.", ())
    fixtures: Mapping[str, Fixtures] = option("More fixtures, by task id. `cujspec keep` adds to them.", {})
    exclude: Mapping[str, str] = option("Ids of tasks to set aside, each with its reason.", {})
    plan: Plan | None = option("The baseline, and the effect that the evaluation should detect.", None)
    agent: AgentPolicy = option("How an agent's attempts are bounded and counted.", AgentPolicy())
    gates: tuple[Gate, ...] = option("Thresholds that a run must clear.", ())
    roles: Mapping[str, Model | tuple[Model, ...]] = option(
        "Names for one model, or for a panel of them.", {}
    )
    judges: Mapping[str, Judge] = option("Rubrics that a role's models apply to outputs that passed.", {})


def read_text(path: Path) -> str:
    """A spec's text. Raises InputError."""
    try:
        content = unsaved_bytes(path)
        if (path.stat().st_size if content is None else len(content)) > limits.SPEC_BYTES:
            raise InputError(
                f"{path} is over {limits.SPEC_BYTES // limits.MIB} MiB: move its tasks to a JSONL dataset"
            )
        with io.TextIOWrapper(opened(path, content), "utf-8-sig") as text:
            return text.read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', error)}; {near_file(path)}"
        ) from None


def near_file(path: Path) -> str:
    """The mend for a path that leads to no file."""
    names = sorted(each.name for each in path.parent.iterdir()) if path.parent.is_dir() else []
    mend = suggest(path.name, [name for name in names if name != path.name])
    if mend.startswith("did"):
        return mend
    return "check the path"


def beside(at: Location, relative: str) -> Path:
    """A path that was written at `at`, which is relative to that file."""
    return Path(os.path.normpath(Path(at.file).parent / relative.replace("\\", "/")))


def read_document(path: Path, diagnostics: list[Diagnostic]) -> PlacedDict:
    """One file's top-level mapping. Raises SpecError or InputError if there is none."""
    if kind_of(path) in (*LINES_OF_JSON, *CELLS, PARQUET):
        raise InputError(f"{path} is a file of rows, not a spec: name the .cuj.yaml file first")
    tree = parse_yaml(read_text(path), str(path), diagnostics)
    if not isinstance(tree, PlacedDict):
        message = "the spec is empty" if tree is None else "a spec is a mapping of keys"
        mend = "start with `cujspec: 1` and `tasks:`; `cujspec init` writes a starter"
        raise SpecError([Diagnostic("wrong-type", message, mend, Location(str(path)))])
    for key in [key for key in tree if key.startswith("x-")]:  # A place to define anchors.
        del tree[key]
    return tree


def only_shares(path: Path) -> bool:
    """Whether the file is one to include, and no spec of its own."""
    try:
        keys = set(read_document(path, []))
    except SpecError:
        return False
    return keys <= set(_IN_AN_INCLUDE) and not keys.isdisjoint(SHARED_SECTIONS)


def with_includes(
    path: Path, main: PlacedDict, reader: Reader
) -> tuple[dict[str, PlacedDict], list[Path], bool]:
    """The shared sections of the spec and all that it includes, those files, and whether all were read."""
    sections = {name: PlacedDict() for name in SHARED_SECTIONS}
    paths, seen, waiting, whole = [path], {path.resolve()}, [main], True
    while waiting:
        document = waiting.pop(0)
        for name, section in sections.items():
            _merge_section(document, name, section, reader)
        at = document.places.get("include")
        names = reader.member(keys_of(SpecFile)["include"], document["include"], at) if at else ()
        whole &= names is not INVALID
        if names is INVALID:
            names = ()
        for index, name in enumerate(names):
            where = place_of(document["include"], index, at) or Location(str(path))
            included = _included(beside(where, name), where, seen, reader)
            if included is INVALID:
                whole = False
            elif included is not None:
                paths.append(beside(where, name))
                waiting.append(included)
    return sections, paths, whole


def _included(path: Path, at: Location, seen: set[Path], reader: Reader) -> Any:
    """The included document; None if it was read before; or INVALID."""
    try:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        if path.resolve() in seen:
            return None
        seen.add(path.resolve())
        document = read_document(path, reader.diagnostics)
    except InputError as error:
        return reader.fail("missing-file", str(error), near_file(path), at)
    except SpecError as error:
        reader.diagnostics.extend(error.diagnostics)
        return INVALID
    for key, key_at in document.key_places.items():
        if key in document and key not in _IN_AN_INCLUDE:
            known = key in keys_of(SpecFile)
            mend = suggest(key, _IN_AN_INCLUDE, "keys")
            if known:
                mend = "move it to the spec that includes this file"
            reader.fail("unknown-key", f"an included file has no key `{key}`", mend, key_at)
    if "cujspec" in document:
        reader.member(keys_of(SpecFile)["cujspec"], document["cujspec"], document.places["cujspec"])
    return document


def _merge_section(document: PlacedDict, name: str, section: PlacedDict, reader: Reader) -> None:
    if name not in document:
        return
    written = document[name]
    if not isinstance(written, PlacedDict):
        reader.fail(
            "wrong-type",
            f"`{name}` is a mapping of names",
            "write `NAME: {…}` under it",
            document.places[name],
        )
        return
    for key, value in written.items():
        if key in section:
            mend = f"rename one; the other is at {section.key_places[key]}"
            reader.fail("duplicate-key", f"`{name}` defines `{key}` twice", mend, written.key_places[key])
        else:
            section.put(key, value, written.key_places[key], written.places[key])
