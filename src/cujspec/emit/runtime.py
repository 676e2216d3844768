"""What a build's generated code calls."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cujspec.data import Data, as_text, from_json, to_json
from cujspec.emit.build import FIXTURES_NAME
from cujspec.errors import CujspecError, InputError
from cujspec.graders.base import Grader
from cujspec.graders.failures import run_check
from cujspec.graders.registry import read_grader
from cujspec.options.reader import Reader
from cujspec.proof.inputs import part_at
from cujspec.sealing import decrypt_text, find_key
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite, Task
from cujspec.spec.snapshot import read_bundle
from cujspec.tables import read_rows
from cujspec.tables.model import Row
from cujspec.verdict import Verdict, machinery_error
from cujspec.wording import listing, printable, quote, suggest

_ROW_KEYS = ("id", "output", "epoch", "error")
_SPLITS = ("dev", "holdout", "all")


class GraderError(CujspecError):
    """A grader gave no verdict where a harness needs one. The reply is not at fault."""

    exit_status = 3


@dataclass(frozen=True)
class BuiltFixtures:
    """The inputs that one task was proven on."""

    suite: Suite
    row: Data

    @property
    def name(self) -> str:
        return str(self.row["id"] or "a grader's own fixtures")

    @property
    def needs_key(self) -> bool:
        return "sealed" in self.row and self.suite.key is None

    def faults(self, grade: Callable[[str, Data], Verdict]) -> list[str]:
        """A line for each input that does not get its verdict."""
        row, key = self.row, self.suite.key
        sealed = "sealed" in row
        if sealed and key is not None:
            row = row | from_json(decrypt_text(key, row["sealed"]))
        task = self._task(row)
        faults = []
        for each in row["inputs"]:
            if task.grader is not None and ("part" in each or not task.id):
                part, case = part_at(task.grader, task, tuple(each.get("part", ())))
                verdict = run_check(part.bind(case), each["output"])
            else:
                verdict = grade(task.id, each["output"])
            if not verdict.scored or each["passes"] != (verdict.status == "correct"):
                faults.append(f"the `{each['probe']}` probe is now {verdict.status}")
                if not sealed:
                    faults[-1] += f": {each['what']}, {quote(each['output'])} ({verdict.explanation})"
        return faults

    def _task(self, row: Data) -> Task:
        if row["id"]:
            return self.suite.tasks[row["id"]]
        values, _ = Reader(custom={Grader: read_grader}).members(Task, row["task"], None, "a stored task")
        return Task(**values, root=self.suite.root)

    def __repr__(self) -> str:
        return f"<fixtures of {self.name}>"


class Build:
    """A build, opened to grade with."""

    def __init__(self, folder: Path, suite: Suite) -> None:
        self.folder, self.suite = folder, suite
        self._checks = Checks(suite)

    def __reduce__(self) -> tuple[Callable[[Path, str], "Build"], tuple[Path, str]]:
        """A pickle names the folder, so that it holds no answer and no key."""
        return _reopened, (self.folder, self.suite.hash)

    def grade(self, task_id: str, output: Data) -> Verdict:
        return self._checks.grade(as_text(task_id), output)

    def grade_or_raise(self, task_id: str, output: Data) -> Verdict:
        return self.for_harness(task_id, self.grade(task_id, output))

    def for_harness(self, task_id: str, verdict: Verdict) -> Verdict:
        """An error raises GraderError, and a sealed task's verdict holds none of its text."""
        verdict = self._showable(task_id, verdict)
        if verdict.status == "error":
            raise self.broken(task_id, verdict, "mend the grader, or what it needs on this machine")
        return verdict

    def broken(self, task_id: str, verdict: Verdict, mend: str) -> GraderError:
        why = verdict.explanation or verdict.failure_mode or verdict.reason
        return GraderError(f"the grader of `{task_id}` gave no verdict ({why}): {mend}")

    def tasks_to_send(self, split: str, lane: str | None) -> list[Task]:
        """The tasks that a harness may put to a model: those that have a grader, and are not sealed."""
        if split not in _SPLITS:
            raise InputError(f"there is no split `{split}`: {suggest(str(split), _SPLITS, 'splits')}")
        tasks = [task for task in self.suite.tasks.values() if task.grader and not task.sealed]
        tasks = [task for task in tasks if split in (task.split, "all")]
        if not tasks:
            raise InputError(f"the split `{split}` has no task that has a grader and is not sealed")
        if lane is not None:
            lanes = sorted({task.lane for task in tasks if task.lane})
            if not (tasks := [task for task in tasks if task.lane == str(lane)]):
                raise InputError(
                    f"the split `{split}` has no lane `{lane}`: {suggest(str(lane), lanes, 'lanes')}"
                )
        if journeys := [task.id for task in tasks if task.is_conversation]:
            raise InputError(
                f"a harness sends one prompt, and {listing(journeys)} would need further turns: "
                "use `cujspec run`, choose a `lane` without them, or drive the turns yourself and grade the transcript"
            )
        if silent := [task.id for task in tasks if not task.prompt.strip()]:
            raise InputError(f"there is nothing to send for {listing(silent)}: give each task a `prompt`")
        return tasks

    def _showable(self, task_id: str, verdict: Verdict) -> Verdict:
        if self.suite.tasks[task_id].sealed:
            return replace(verdict, answer=None, explanation="", parts=None)
        return verdict

    def fixtures(self) -> list[BuiltFixtures]:
        return [BuiltFixtures(self.suite, row.cells) for row in read_rows(self.folder / FIXTURES_NAME)]

    def main(self) -> int:
        """Grade rows from files or stdin, print a verdict a line, and return the exit status."""
        parser = argparse.ArgumentParser(
            description="Grade rows of `id` and `output`, and print a verdict a line."
        )
        parser.add_argument(
            "files", nargs="*", type=Path, help="JSONL, JSON or CSV; by default, JSONL on stdin"
        )
        files, errors = parser.parse_args().files, 0
        try:
            for path in files or [None]:
                content = None if path else sys.stdin.buffer.read()
                for row in read_rows(path or Path("stdin.jsonl"), _ROW_KEYS, content):
                    if as_text(row.cells.get("id")) not in self.suite.exclude:
                        record = self._record(row)
                        errors += record["status"] == "error"
                        print(to_json(record))
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has gone, as `head` does. Python would report its own last flush too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except CujspecError as error:
            print(printable(f"error: {error}"), file=sys.stderr)
            return error.exit_status
        return 3 if errors else 0

    def _record(self, row: Row) -> Data:
        cells = row.cells
        if "id" not in cells or not ("output" in cells or cells.get("error")):
            raise InputError(f"{row.at}: a row needs `id` and `output`; this one has: {', '.join(cells)}")
        try:
            verdict = self.grade(cells["id"], cells.get("output"))
        except InputError as error:
            raise InputError(f"{row.at}: {error}") from None
        if cells.get("error"):
            verdict = machinery_error("the output is an error", as_text(cells["error"]))
        names = {"id": as_text(cells["id"])}
        if "epoch" in cells:
            names["epoch"] = cells["epoch"]
        return names | self._showable(names["id"], verdict).as_data()


def open_build(folder: str | os.PathLike[str], expected_hash: str | None = None) -> Build:
    """The build in `folder`. Its sealed tasks open with the key in CUJSPEC_KEY."""
    path = Path(folder).absolute()  # A trainer may change directory before it grades.
    suite = read_bundle(path, find_key(None))
    if expected_hash not in (None, suite.hash):
        raise InputError(f"the files in {folder} are from different builds: compile the spec again")
    return Build(path, suite)


@cache  # A process pool unpickles its function for every call.
def _reopened(folder: Path, expected_hash: str) -> Build:
    return open_build(folder, expected_hash)
