"""An agent that is a command: started once a turn, with the user's message on stdin."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Self

from cujspec import limits
from cujspec.data import Data, from_json, to_json
from cujspec.errors import InputError
from cujspec.processes.command_line import split_command
from cujspec.processes.lookup import find_program
from cujspec.processes.program import CannotStart, Finished, caller_environment, run_program
from cujspec.runs.agents.answers import TOO_LONG, Answer, Ask, answer_in, timed_out
from cujspec.runs.agents.isolation import Place, advice_on
from cujspec.runs.agents.local import LocalAgent
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import Failure
from cujspec.spec.model import Task

_STDERR_CHARACTERS = 4000


@dataclass(frozen=True, kw_only=True)
class AgentCommand(LocalAgent):
    argv: tuple[str, ...]
    prints: Literal["text", "json"]

    @classmethod
    def parse(cls, line: str, prints: str, folder: Path) -> Self:
        if prints not in ("text", "json"):
            raise InputError(f"--agent-output is text or json, not `{prints}`")
        argv = split_command(line, "--agent")
        named = [_value_of(word) for index, word in enumerate(argv) if index or _has_slash(word)]
        paths = {name: folder / name for name in named if _is_local(name, folder)}
        return cls(argv=argv, prints="json" if prints == "json" else "text", folder=folder, paths=paths)

    def named_paths(self) -> dict[str, Path]:
        absolute = {name: Path(name) for name in map(_value_of, self.argv) if Path(name).is_absolute()}
        return {**self.paths, **absolute}

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        ready = self.unpacked(scratch)
        paths = ready.paths
        program = self.argv[0]
        # A relative path that is not here may be in the workspaces.
        if not (_has_slash(program) and program not in paths and any(task.workspace for task in tasks)):
            try:
                find_program(str(paths.get(program, program)), self.folder, caller_environment())
            except CannotStart as fault:
                here = f"; for the file in this folder, write ./{program}" * (self.folder / program).is_file()
                raise InputError(f"the agent cannot be started: {fault}{here}") from None
        return ready

    @contextmanager
    def attempt(self, task: Task) -> Iterator[tuple[Ask, Place]]:
        with self.place_for(task) as place:
            yield partial(self._ask, place), place

    def _ask(self, place: Place, told: Mapping[str, Data], timeout: float) -> Answer:
        done = self._run(told, place, timeout)
        value, failure = self._reply(place.task, done, timeout)
        answer = Answer(value, failure)
        if failure is None and self.prints == "json":
            answer = answer_in(value, usage_required=not place.task.is_conversation)
        return answer._replace(notes={"stderr": done.stderr[-_STDERR_CHARACTERS:]})

    def _run(self, told: Mapping[str, Data], place: Place, timeout: float) -> Finished:
        copy = place.copy
        task_file = copy.parent / "task.json"
        task_file.unlink(missing_ok=True)  # An earlier turn may have left a link in its place.
        task_file.write_text(to_json(told) + "\n", encoding="utf-8")
        env = {
            **place.env,
            "CUJSPEC_TASK_ID": told["id"],
            "CUJSPEC_EPOCH": str(told["epoch"]),
            "CUJSPEC_TASK_FILE": str(task_file),
        }
        if self._runs_local_module():
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(self.folder), env.get("PYTHONPATH"))))
        argv = [self._with_whole_path(word, index, copy) for index, word in enumerate(self.argv)]
        return run_program(
            argv,
            cwd=copy,
            stdin=told["prompt"],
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
            return text, timed_out(timeout)
        if done.exit_code:
            code = done.exit_code
            what = f"agent exited with status {code}" if code > 0 else f"agent was killed by signal {-code}"
            mode = failure_mode(what, done.stderr, task.id, sealed=task.sealed)
            return text, Failure(
                "crash", mode, f"the {what}\n{done.last_words()}\n{advice_on(task, done.stderr)}".strip()
            )
        if done.truncated:
            return None, TOO_LONG
        if done.stdout.startswith("\ufffd\ufffd") and "\0" in text:  # UTF-16's mark, as UTF-8 reads it.
            return text, Failure("crash", "agent printed UTF-16", "the agent's stdout must be UTF-8")
        if self.prints == "text" or not text.strip():
            return text, None
        try:
            value = from_json(text)
        except ValueError as fault:
            why = f"the agent's stdout is not one JSON value ({fault}): send its logs to stderr"
            return text, Failure("crash", "agent printed no JSON", why)
        return value, None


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
