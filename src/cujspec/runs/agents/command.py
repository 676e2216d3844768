"""An agent that is a command: started once for each task and epoch, with the prompt on stdin."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from cujspec import limits
from cujspec.data import Data, from_json, to_json
from cujspec.errors import CujspecError, InputError
from cujspec.judge.models import environment_without
from cujspec.processes.command_line import split_command
from cujspec.processes.lookup import find_program
from cujspec.processes.program import CannotStart, Finished, caller_environment, run_program
from cujspec.runs.agents.isolation import Place, advice_on, place_for
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import TOO_DEEP, Failure, Output, is_too_deep
from cujspec.spec.hashing import file_digest
from cujspec.spec.model import Task
from cujspec.workspaces.changes import BadChange
from cujspec.workspaces.files import write_file

_STDERR_CHARACTERS = 4000
_SHIPPED_BYTES = 16 * limits.MIB


@dataclass(frozen=True)
class AgentCommand:
    argv: tuple[str, ...]
    prints: Literal["text", "json"]
    folder: Path  # Where the command was typed.
    # The agent works elsewhere, so words that name its own files are replaced by their whole paths.
    paths: Mapping[str, Path]
    shipped: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    withheld: frozenset[str] = frozenset()  # The variables that hold the roles' keys.
    hidden: frozenset[str] = frozenset()  # Those of `paths` that are the suite's, and so are never shipped.

    starts_program = True

    @classmethod
    def parse(cls, line: str, prints: str, folder: Path) -> Self:
        if prints not in ("text", "json"):
            raise InputError(f"--agent-output is text or json, not `{prints}`")
        argv = split_command(line, "--agent")
        named = [_value_of(word) for index, word in enumerate(argv) if index or _has_slash(word)]
        paths = {name: folder / name for name in named if _is_local(name, folder)}
        return cls(argv, "json" if prints == "json" else "text", folder, paths)

    def named_paths(self) -> dict[str, Path]:
        absolute = {name: Path(name) for name in map(_value_of, self.argv) if Path(name).is_absolute()}
        return {**self.paths, **absolute}

    def file_digests(self) -> dict[str, str]:
        """Of the files that its words name. A large one, such as weights, is known by its size."""
        digests = {}
        for name, path in self.named_paths().items():
            with suppress(OSError):  # A word that is no name, or a program that may be run and not read.
                if path.is_file():
                    size = path.stat().st_size
                    digests[name] = file_digest(path) if size <= _SHIPPED_BYTES else f"{size} bytes"
        return digests

    def portable(self) -> Self:
        files = {
            name: path for name, path in self.paths.items() if path.is_file() and name not in self.hidden
        }
        small = {name: path for name, path in files.items() if path.stat().st_size <= _SHIPPED_BYTES}
        return replace(self, shipped={name: path.read_bytes() for name, path in small.items()})

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        paths = dict(self.paths)
        for name, content in self.shipped.items():
            if scratch and not (paths[name].is_file() and paths[name].read_bytes() == content):
                paths[name] = scratch / "agent" / Path(name).name
                while paths[name].exists():  # Two files of one name.
                    paths[name] = paths[name].parent / "_" / paths[name].name
                write_file(paths[name], content, executable=True)
        program = self.argv[0]
        # A relative path that is not here may be in the workspaces.
        if not (_has_slash(program) and program not in paths and any(task.workspace for task in tasks)):
            try:
                find_program(str(paths.get(program, program)), self.folder, caller_environment())
            except CannotStart as fault:
                here = f"; for the file in this folder, write ./{program}" * (self.folder / program).is_file()
                raise InputError(f"the agent cannot be started: {fault}{here}") from None
        return replace(self, paths=paths, shipped={})

    def produce(self, task: Task, epoch: int, timeout: float) -> Output:
        started = False
        try:
            own = [self.folder, *self.named_paths().values()]
            with place_for(task, environment_without(self.withheld), own) as place:
                began = time.monotonic()
                done = self._run(task, epoch, place, timeout)
                started, seconds = True, round(time.monotonic() - began, 3)
                output, failure = self._reply(task, done, timeout)
                if failure is None and task.workspace is not None:
                    output, failure = _with_changes(place, output)
        except (CannotStart, CujspecError, OSError) as fault:
            if started:
                raise
            what = "agent could not be started" if isinstance(fault, CannotStart) else "workspace not ready"
            return Output(task.id, epoch, failure=Failure("machine", what, f"{what}: {fault}"))
        extra = {"seconds": seconds, "stderr": done.stderr[-_STDERR_CHARACTERS:]}
        return Output(task.id, epoch, output, failure, extra)

    def cancel(self) -> None:
        """Its programs are killed by whoever stops the threads."""

    def _run(self, task: Task, epoch: int, place: Place, timeout: float) -> Finished:
        copy = place.copy
        task_file = copy.parent / "task.json"
        told = {"id": task.id, "epoch": epoch, "prompt": task.full_prompt, "vars": dict(task.vars)}
        task_file.write_text(to_json(told) + "\n", encoding="utf-8")
        env = {
            **place.env,
            "CUJSPEC_TASK_ID": task.id,
            "CUJSPEC_EPOCH": str(epoch),
            "CUJSPEC_TASK_FILE": str(task_file),
        }
        if self._runs_local_module():
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(self.folder), env.get("PYTHONPATH"))))
        argv = [self._with_whole_path(word, index, copy) for index, word in enumerate(self.argv)]
        return run_program(
            argv,
            cwd=copy,
            stdin=task.full_prompt,
            env=env,
            timeout=timeout,
            output_bytes=limits.OUTPUT_CHARACTERS,
            isolation=place.isolation,
        )

    def _with_whole_path(self, word: str, index: int, copy: Path) -> str:
        name = _value_of(word)
        stays = name not in self.paths or (copy / name).exists() or not (index or _has_slash(word))
        if stays or (index and self.argv[index - 1] == "-m"):
            return word
        return word.removesuffix(name) + str(self.paths[name])

    def _runs_local_module(self) -> bool:
        """As in `python -m my_agent`, which finds the module only in the folder where it was typed."""
        if "-m" not in self.argv[:-1]:
            return False
        top = self.argv[self.argv.index("-m") + 1].partition(".")[0]
        return top.isidentifier() and any((self.folder / name).exists() for name in (top, f"{top}.py"))

    def _reply(self, task: Task, done: Finished, timeout: float) -> tuple[Data, Failure | None]:
        text = done.stdout.removeprefix("\ufeff").removesuffix(
            "\n"
        )  # The line end is `print`'s, not the reply's.
        if done.timed_out:
            return text, Failure("timeout", "agent timed out", f"the agent ran for over {timeout:g} s")
        if done.exit_code:
            code = done.exit_code
            what = f"agent exited with status {code}" if code > 0 else f"agent was killed by signal {-code}"
            mode = failure_mode(what, done.stderr, task.id, sealed=task.sealed)
            return text, Failure(
                "crash", mode, f"the {what}\n{done.last_words()}\n{advice_on(task, done.stderr)}".strip()
            )
        if done.truncated:
            most = limits.OUTPUT_CHARACTERS // limits.MIB
            return None, Failure("limit", "output too long", f"the agent printed over {most} MiB")
        if done.stdout.startswith("\ufffd\ufffd") and "\0" in text:  # UTF-16's mark, as UTF-8 reads it.
            return text, Failure("crash", "agent printed UTF-16", "the agent's stdout must be UTF-8")
        if self.prints == "text" or not text.strip():
            return text, None
        try:
            value = from_json(text)
        except ValueError as fault:
            why = f"the agent's stdout is not one JSON value ({fault}): send its logs to stderr"
            return text, Failure("crash", "agent printed no JSON", why)
        return (None, TOO_DEEP) if is_too_deep([value]) else (value, None)


def _with_changes(place: Place, said: Data) -> tuple[Data, Failure | None]:
    try:
        return place.changes() | {"output": said}, None
    except BadChange as bad:
        return said, Failure("limit", "change too large", str(bad))


def _value_of(word: str) -> str:
    return word.partition("=")[2] if word.startswith("-") else word


def _has_slash(word: str) -> bool:
    return "/" in word or os.sep in word


def _is_local(name: str, folder: Path) -> bool:
    """A bare word is taken for a file, never for a folder: in `npm run test`, or `.`, it is none of ours."""
    if not name.strip("./\\") or Path(name).is_absolute():
        return False
    path = os.fspath(folder / name)  # os.path says no to a word that is too long to be a name.
    return os.path.isfile(path) or (_has_slash(name) and os.path.isdir(path))  # noqa: PTH112, PTH113
