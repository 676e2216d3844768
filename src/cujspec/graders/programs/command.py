"""The `command` grader: a program that exits 0 for a right answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data, as_text, is_blank
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.probe import Check, Probe
from cujspec.graders.programs import blame
from cujspec.graders.programs.blame import known_good
from cujspec.graders.programs.cheats import cheats, replaced_checkers
from cujspec.graders.programs.foreign import ForeignGrader, inferred_format, task_data
from cujspec.graders.programs.runner import Ending, ProgramGrader, Received, Submission
from cujspec.options import Fault, option
from cujspec.verdict import Verdict
from cujspec.workspaces.changes import is_change

_OF_TESTS = re.compile(
    r"(?<![a-z])(?:py|unit|doc)?tests?(?![a-z])"
)  # unittest and run_tests.sh, not @latest.


@dataclass(frozen=True, kw_only=True)
class CommandGrader(ProgramGrader, ForeignGrader):
    """Runs a program, which exits 0 if the answer is right. The answer is on its standard input."""

    type: ClassVar[str] = "command"
    placeholders: ClassVar[tuple[str, ...]] = ("answer_file", "expected", "task_file")

    run: tuple[str, ...] = option(
        "The program and its arguments, which may hold {answer_file}, {expected} and {task_file}. "
        "No shell reads them."
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if not self.run or not self.run[0].strip():
            yield Fault("run", "`run` names no program", "write it as in [python, check.py]")

    def infers_format(self, case: Case) -> bool:
        return self.uses("expected") or self.uses("task_file") or as_text(case.expected) in self.run[1:]

    def reads_only_workspace(self, case: Case) -> bool:
        """It is handed the reply as well, and may apply a diff itself. Its right answers tell which it does."""
        goods = (case.expected, *case.fixtures.good, *(good for each in self.fixtures for good in each.good))
        return self.answer_file is None and any(map(is_change, goods))

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        self.require_workspace_for_changes(case)
        if self.uses("expected") and is_blank(case.expected):
            message = "`run` holds {expected}, but the expected answer is blank"
            raise Unusable(message, "give the task `expected`", "blank-expected")
        return blame.guarded(_Command(self, case).check)

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        takes_code = self.answer_file or case.workspace
        tried = case.fixtures.bad or any(each.bad for each in self.fixtures)
        explained = self.answer_format or takes_code or tried or self.infers_format(case)
        if not explained and inferred_format(case):
            yield Fault(
                "run",
                "the command is never shown the expected answer, so no near miss was tried on it",
                "pass {expected} or {task_file} in `run`, set `answer_format`, or add a bad fixture",
                "expected-unseen",
                warning=True,
            )

    def probes(self, case: Case) -> Iterator[Probe]:
        yield from super().probes(case)
        case = self.own_case(case)
        if self.borrowed_format(case) is None:
            for good in known_good(self, case, self.gold_outputs(case))[:1]:
                # With no reference solution it may be a linter, to which any clean code is right.
                doubtful = is_blank(case.expected) and not self._tests_the_answer(case)
                for probe in cheats(self, case, good, under_pytest="pytest" in self.run):
                    yield probe._replace(warning=probe.warning or doubtful)
                yield from replaced_checkers(self, case, good)

    def _tests_the_answer(self, case: Case) -> bool:
        """Whether it names tests, or has a script that imports the answer."""
        if any(map(_OF_TESTS.search, (*self.run, *self.files))):
            return True
        scripts = [each for each in self.outside_scripts(case).values() if each.suffix == ".py"]
        texts = (*self.run, *self.files.values(), *(each.read_text("utf-8", "replace") for each in scripts))
        imports = re.compile(rf"\b(?:from|import) {re.escape(Path(self.answer_file or '').stem)}\b")
        return bool(self.answer_file) and any(map(imports.search, texts))


class _Command:
    def __init__(self, grader: CommandGrader, case: Case) -> None:
        self.grader, self.case = grader, case
        self.borrowed = grader.borrowed_format(case) if grader.reads_prose else None
        self.identity = (case.root.absolute(), grader.folder, grader.run)

    def check(self, output: Data) -> Verdict:
        received = self.grader.receive(output, self.case, self.borrowed)
        if isinstance(received, Verdict):
            return received
        run = self._run(received.submission)
        if run.exited_0:
            if self.identity not in blame.have_worked and received.submission in self._controls:
                blame.have_worked.add(self.identity)
            return received.verdict(True)
        if (fault := self._machine_fault(run)) is not None:
            return fault
        return received.verdict(False, f"the command rejects it: {run.text}", run.reason)

    @cached_property
    def _readable(self) -> list[Path]:
        files = self.grader.further_files(self.case)
        # A snapshot links to the packages that its scripts load.
        above = {each / "node_modules" for file in files for each in file.parents}
        return [*files, *filter(Path.is_dir, above)]

    @cached_property
    def _controls(self) -> list[Submission]:
        goods = known_good(self.grader, self.case, self.grader.gold_outputs(self.case))
        received = (self.grader.receive(good, self.case, self.borrowed) for good in goods)
        return [each.submission for each in received if isinstance(each, Received)]

    def _machine_fault(self, failed: Ending) -> Verdict | None:
        """An exit status cannot tell a wrong answer from a broken checker, so every failure is checked."""
        control = None
        for submission in self._controls:
            control = self._run(submission)
            if control.exited_0:
                blame.have_worked.add(self.identity)
                return None
        if control is None and failed.mode == blame.CANNOT_START:
            control = failed
        if control is None or (control.plain_no and self.identity not in blame.have_worked):
            return None
        return blame.machine_fault(control.mode, control.text, control.advice)

    def _run(self, submission: Submission) -> Ending:
        grader, case = self.grader, self.case
        scripts = grader.outside_scripts(case)
        argv = [str(scripts.get(position, word)) for position, word in enumerate(grader.run)]
        with grader.staged(submission, case) as copy:
            task_file = copy.parent / "task.json"
            if grader.uses("task_file"):
                task_file.write_text(json.dumps(task_data(case)), encoding="utf-8")
            values = {"expected": as_text(case.expected), "task_file": str(task_file)}
            # The script is the grader. With none, a good input shows whether the program needs more files.
            hashed_only = bool(scripts) or submission in self._controls
            stdin = grader.prefix + submission.answer
            return grader.execute(
                argv, copy, case, values=values, stdin=stdin, readable=self._readable, hashed_only=hashed_only
            )
