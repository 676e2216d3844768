"""Writing a build: a folder that grades wherever cujspec is installed, without the spec."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cujspec.data import Data, to_json
from cujspec.emit.render import render_folder, write_text
from cujspec.errors import CujspecError
from cujspec.folders import is_free, refuse_foreign
from cujspec.graders.probe import Probe
from cujspec.lock.engine import engine_versions
from cujspec.options import dump
from cujspec.sealing import encrypt_text
from cujspec.spec.model import Suite, Task
from cujspec.spec.secrets import remember_copy
from cujspec.spec.snapshot import write_bundle
from cujspec.wording import listing
from cujspec.workspaces.changes import is_change, statements_of

Held = Sequence[tuple[Task, list[Probe]]]  # Each task, with the probes that held on it.

FORMAT = 1
MANIFEST_NAME = "manifest.json"
FIXTURES_NAME = "fixtures.jsonl"
# Each target is a folder of templates. Every build has those of `python`.
TARGETS = ("python", "inspect", "reward")


def write_build(suite: Suite, held: Held, folder: Path, target: str) -> list[str]:
    """Write the build, in place of any earlier one, and return the names of its files."""
    if target != "python":
        _require_replies(held, target)
    earlier = _earlier_files(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".cujspec-", dir=folder.parent) as scratch:
        staging = Path(scratch)
        _write_files(suite, held, staging, target)
        paths = [path.relative_to(staging) for path in sorted(staging.rglob("*"))]
        names = sorted(path.as_posix() for path in paths if (staging / path).is_file())
        if any((folder / name).exists() for name in set(names) - earlier):
            raise refuse_foreign(folder)
        write_text(
            staging / MANIFEST_NAME, json.dumps(_manifest(suite, held, target, names), indent=2) + "\n"
        )
        folder.mkdir(exist_ok=True)
        for name in earlier - {MANIFEST_NAME}:
            (folder / name).unlink(missing_ok=True)
        for path in (Path(MANIFEST_NAME), *paths):
            if (staging / path).is_dir():
                (folder / path).mkdir(exist_ok=True)
            else:
                (staging / path).replace(folder / path)
    remember_copy(suite, folder)
    return [*names, MANIFEST_NAME]


def _require_replies(held: Held, target: str) -> None:
    """A harness hands over a reply and no files, so a task that only a change can pass would always fail."""
    needy = [
        task.id
        for task, probes in held
        if task.id
        and task.workspace
        and all(_is_change(probe.output) for probe in probes if probe.should_pass and not probe.part)
    ]
    if needy:
        raise CujspecError(
            f"the `{target}` target grades replies, and only a change to the workspace was shown to pass "
            f"{listing(needy)}: add a reply as a good fixture, `exclude` the task, or use `cujspec run`"
        )


def _is_change(output: Data) -> bool:
    return is_change(output) or bool(statements_of(output))


def _earlier_files(folder: Path) -> set[str]:
    """The files of the build that is already there. Whatever else the folder holds is left alone."""
    if is_free(folder):
        return set()
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / MANIFEST_NAME).read_bytes())
        if manifest["generator"] == "cujspec":
            inside = folder.resolve()
            return {name for name in manifest["files"] if (inside / name).resolve().is_relative_to(inside)}
    raise refuse_foreign(folder)


def _write_files(suite: Suite, held: Held, staging: Path, target: str) -> None:
    write_bundle(suite, staging)
    for templates in dict.fromkeys(("python", target)):
        render_folder(templates, staging, name=suite.name, hash=suite.hash)
    _write_rows(
        staging / "prompts.jsonl", suite, ((task, _prompt_row(task)) for task in suite.tasks.values())
    )
    _write_rows(
        staging / FIXTURES_NAME, suite, ((task, _fixtures_row(task, probes)) for task, probes in held)
    )


def _write_rows(path: Path, suite: Suite, rows: Iterable[tuple[Task, Data]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for task, row in rows:
            shown = row
            if task.sealed and suite.key:
                shown = {"sealed": encrypt_text(suite.key, to_json(row))}
            file.write(to_json({"id": task.id} | shown) + "\n")


def _prompt_row(task: Task) -> Data:
    row: Data = {"prompt": task.full_prompt, "lane": task.lane, "split": task.split}
    if task.preamble:
        row["messages"] = [*task.preamble, {"role": "user", "content": task.full_prompt}]
    if task.turns:
        row["turns"] = task.script
    if task.user:
        row["user"] = dump(task.user)
    if task.vars:
        row["vars"] = task.vars
    return row


def _fixtures_row(task: Task, probes: list[Probe]) -> Data:
    inputs: list[Data] = []
    for each in probes:
        inputs.append(
            {"probe": each.kind, "what": each.what, "passes": each.should_pass, "output": each.output}
        )
        if each.part:
            inputs[-1]["part"] = each.part
    if task.id:
        return {"inputs": inputs}
    # A grader's own fixtures belong to no task of the suite, so they carry theirs.
    return {"inputs": inputs, "task": dump(task)}


def _manifest(suite: Suite, held: Held, target: str, files: list[str]) -> Data:
    return {
        "generator": "cujspec",
        "format": FORMAT,
        "target": target,
        "name": suite.name,
        "hash": suite.hash,
        "engine": engine_versions(suite),
        "tasks": len(suite.tasks),
        "probes": sum(len(probes) for _, probes in held),
        "excluded": dict(suite.exclude),
        "waivers": {
            task.id: dict(task.waivers) for task in suite.tasks.values() if task.waivers and not task.sealed
        },
        "files": files,
    }
