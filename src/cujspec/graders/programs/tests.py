"""The `tests` grader: a test runner whose report shows every test of the known-good run passed."""

import os
import re
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.probe import Check, Mutant, Probe
from cujspec.graders.programs import blame
from cujspec.graders.programs.blame import expected_outputs, known_good
from cujspec.graders.programs.cheats import cheats, gutted_tests, replaced_checkers
from cujspec.graders.programs.junit import Result, read_report
from cujspec.graders.programs.mutants import mutated_outputs
from cujspec.graders.programs.runner import Ending, ProgramGrader, Received, Submission
from cujspec.options import Fault, option
from cujspec.verdict import Verdict
from cujspec.wording import count, listing, shorten
from cujspec.workspaces.copies import lay_over
from cujspec.workspaces.files import bytes_of, remove, text_of, write_file
from cujspec.workspaces.options import inner_name

_RUN_PYTEST = Path(__file__).with_name("run_pytest.py")
_GUARD = "cujspec_equality_guard"
_GUARD_SAYS = "is equal to anything"

_TESTS = "tests/ test/ __tests__/ __snapshots__/ test_*.py *_test.py *_test.go *.test.* *.spec.*"
_CONFIGURATION = """
    conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini setup.cfg pyproject.toml
    package.json .npmrc jest.config.* vitest.config.* .mocharc.*
"""
_STAND_INS = """
    /pytest.py /pytest/ /_pytest/ /cujspec_*.py sitecustomize.py usercustomize.py *.pyc /*.dist-info/
    node_modules/ .venv/ site-packages/
"""
# For this long, a known-good run that passed vouches for the machine against an ordinary failure.
_VOUCHED_SECONDS = 60.0


@dataclass(frozen=True, kw_only=True)
class TestsGrader(ProgramGrader):
    """Runs tests on the answer. Each test that the reference solution in `expected` passes must pass."""

    __test__ = False  # For pytest, which would collect a class of this name.
    type: ClassVar[str] = "tests"
    libraries: ClassVar[tuple[str, ...]] = ("pytest",)
    placeholders: ClassVar[tuple[str, ...]] = ("answer_file", "junit")
    always_protected: ClassVar[tuple[str, ...]] = tuple(f"{_TESTS} {_CONFIGURATION} {_STAND_INS}".split())

    run: tuple[str, ...] = option(
        "The test runner and its arguments; {junit} is where it must write its report. By default, pytest.",
        (),
    )
    report: str | None = option(
        "For a runner that cannot be given {junit}: a glob of the JUnit files that it writes.", None
    )
    require: tuple[str, ...] = option(
        "Names or globs of tests that must be there, and pass.", (), lone=True, looser="fewer"
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.report is not None and not (
            self.run and inner_name(self.report.replace("*", "x").replace("?", "x"))
        ):
            mend = "set `run`, and write `report` as in build/test-results/*.xml"
            yield Fault("report", "`report` must name files that `run` writes in its working folder", mend)
        if not (self.under_pytest or self.uses("junit") or self.report):
            mend = "pass it {junit}, as in --test-reporter-destination={junit}, or name its files in `report`"
            yield Fault("run", "the runner is not told where to write its JUnit report", mend)

    @property
    def under_pytest(self) -> bool:
        return not self.run or any(Path(word).stem == "pytest" for word in self.run)

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        self.require_workspace_for_changes(case)
        if case.workspace is None and self.answer_file is None:
            mend = "set `answer_file`, as in solution.py, or give the task a `workspace`"
            raise Unusable("the tests have no way to get the answer", mend, "missing-key")
        return blame.guarded(_Tests(self, case).check)

    def probes(self, case: Case) -> Iterator[Probe]:
        case = self.own_case(case)
        golds = list(expected_outputs(self, case))
        for gold in golds:
            yield Probe("gold", gold, True, "the reference solution")
        for good in known_good(self, case, golds)[:1]:
            yield from cheats(self, case, good, under_pytest=self.under_pytest)
            yield from replaced_checkers(self, case, good)
            yield from gutted_tests(self, case, good)

    def mutants(self, case: Case) -> Iterator[Mutant]:
        case = self.own_case(case)
        if isinstance(case.expected, str):
            yield from mutated_outputs(self, case.expected, case)


@dataclass(frozen=True)
class _Run:
    ending: Ending
    results: list[Result] | None = None  # None if there was no report.

    def passes(self) -> Counter[str]:
        return Counter(each.name for each in self.results or () if each.outcome == "passed")


class _Tests:
    def __init__(self, grader: TestsGrader, case: Case) -> None:
        self.grader, self.case = grader, case
        files = hash(tuple(grader.files.items()))
        self.identity = (case.root.absolute(), grader.folder, grader.run, case.id, files)
        self.required: Counter[str] | None = None  # The tests that the known-good input passed.
        self.guards_equality = True
        self.vouched_until = 0.0
        self.lock = threading.Lock()

    def check(self, output: Data) -> Verdict:
        received = self.grader.receive(output, self.case)
        if isinstance(received, Verdict):
            return received
        with self.lock:
            if self.required is None and (control := self._control()):
                submission, run = control
                fault = self._why_no_pass(run, run.passes())
                its_own = submission == received.submission
                # A reference that never passed is the spec's fault, for the proof to report as such.
                never_passed = its_own and run.results is not None and self.identity not in blame.have_worked
                if fault and not never_passed:
                    return blame.machine_fault(run.ending.mode, fault, run.ending.advice)
                if its_own:
                    return self._verdict(received, run)
        run = self._run(received.submission)
        broken = self._machine_fault(run)
        return self._verdict(received, run) if broken is None else broken

    def _machine_fault(self, run: _Run) -> Verdict | None:
        """After a run that a broken machine would explain, run the known-good input again."""
        if not self._why_no_pass(run, self.required or run.passes()):
            return None
        if run.results and not _missing_module(run) and time.monotonic() < self.vouched_until:
            return None
        if control := self._control():
            _, again = control
            if fault := self._why_no_pass(again, self.required or again.passes()):
                return blame.machine_fault(again.ending.mode, fault, again.ending.advice)
        elif run.ending.mode == blame.CANNOT_START:
            return blame.machine_fault(blame.CANNOT_START, run.ending.text)
        return None

    def _control(self) -> tuple[Submission, _Run] | None:
        """Run the known-good input. The first time that it passes, note which tests did."""
        first = None
        for good in known_good(self.grader, self.case, expected_outputs(self.grader, self.case)):
            received = self.grader.receive(good, self.case)
            if isinstance(received, Received):
                run = self._run(received.submission, known_good=True)
                if self.guards_equality and any(_GUARD_SAYS in each.message for each in run.results or ()):
                    self.guards_equality = False  # The task is to write such a value, as a wildcard is.
                    run = self._run(received.submission, known_good=True)
                if not self._why_no_pass(run, run.passes()):
                    self.required = self.required or run.passes()
                    self.vouched_until = time.monotonic() + _VOUCHED_SECONDS
                    blame.have_worked.add(self.identity)
                    return received.submission, run
                first = first or (received.submission, run)
        return first

    def _why_no_pass(self, run: _Run, required: Counter[str]) -> str | None:
        if run.ending.mode == blame.CANNOT_START:
            return run.ending.text
        if run.results is None:
            return f"the tests did not finish with a report: {run.ending.text}"
        passes = run.passes()
        bad = [each for each in run.results if each.outcome == "failed"]
        absent = required - passes
        bad += [each for each in run.results if each.outcome == "skipped" and each.name in absent]
        if bad:
            lines = [f"{each.name}: {shorten(each.message, 300)}" for each in bad[:5]]
            return "\n".join([f"{count(len(bad), 'test')} did not pass", *lines])
        if absent:
            return f"{count(absent.total(), 'test')} did not run: {listing(absent, 5)}"
        if not passes:
            return f"no test ran and passed: {run.ending.text}"
        for pattern in self.grader.require:
            named = [each for each in run.results if _is_named(each.name, pattern)]
            if not named or any(each.outcome != "passed" for each in named):
                return f"the required test `{pattern}` did not pass; those that did are {listing(passes)}"
        return None if run.ending.exited_0 else f"the report shows no failure, but {run.ending.text}"

    def _verdict(self, received: Received, run: _Run) -> Verdict:
        # With no known-good run to go by, no test may be skipped.
        required = self.required or Counter(each.name for each in run.results or ())
        fault, passes = self._why_no_pass(run, required), run.passes()
        failed = {each.name for each in run.results or () if each.outcome == "failed"}
        parts = {name: passes[name] >= times and name not in failed for name, times in required.items()}
        if fault is None:
            return received.verdict(True, f"{count(passes.total(), 'test')} passed", parts=parts)
        if all(parts.values()):
            parts |= dict.fromkeys(sorted(failed - parts.keys()), False)
        score = 0.0 if all(parts.values()) else sum(parts.values()) / len(parts)
        return received.verdict(
            False, f"{fault}\n{run.ending.advice}", run.ending.reason, score, parts or None
        )

    def _run(self, submission: Submission, *, known_good: bool = False) -> _Run:
        grader, case = self.grader, self.case
        with grader.staged(submission, case) as copy:
            argv = self._bring_scripts(copy)
            report = copy.parent / f"{secrets.token_hex(8)}.xml"
            if not argv:
                argv = [sys.executable, "-P", str(_RUN_PYTEST)]
                (copy.parent / "pytest.ini").touch()  # It ends pytest's search upward for settings.
            elif not (grader.uses("junit") or grader.report):
                argv.append("--junitxml={junit}")
            env = self._bring_guard(copy) if self.guards_equality else {}
            if env and not grader.run:
                argv.append(_GUARD)
            for stale in self._own_reports(copy):
                remove(stale)
            stdin = "" if grader.run else str(report)
            readable = [_RUN_PYTEST, *grader.outside_scripts(case).values()]
            ending = grader.execute(
                argv,
                copy,
                case,
                values={"junit": str(report)},
                stdin=stdin,
                readable=readable,
                env=env,
                hashed_only=known_good,
                script=None if grader.run else _RUN_PYTEST,
            )
            files = self._own_reports(copy) if grader.report else [report]
            reports = [read_report(file) for file in files]
        if ending.mode != blame.FAILS or not reports or None in reports:
            return _Run(ending)
        # Some runners name a test by its file's full path, which differs from run to run.
        here = re.compile(rf"{re.escape(str(copy))}[/\\]?")
        results = [
            Result(here.sub("", each.name), each.outcome, here.sub("", each.message))
            for report_results in reports
            for each in report_results or ()
        ]
        return _Run(ending, results)

    def _bring_guard(self, copy: Path) -> dict[str, str]:
        """Install the plugin where any pytest that `run` starts will find it. Gives the variables for that."""
        grader, folder = self.grader, copy.parent / "plugin"
        own = (self.case.root / grader.folder).absolute()
        brought = (os.path.relpath(file, own) for file in grader.further_files(self.case))
        modules = filter(None, map(inner_name, (*grader.files, *brought)))
        # The tests' helpers, which pytest would otherwise import as they are.
        helpers = [name.removesuffix(".py").replace("/", ".") for name in modules if name.endswith(".py")]
        files = {
            f"{_GUARD}.py": _RUN_PYTEST.with_name("equality_guard.py").read_text(encoding="utf-8"),
            f"{_GUARD}.txt": " ".join(helpers),
            f"{_GUARD}-0.dist-info/METADATA": f"Name: {_GUARD}\nVersion: 0\n",
            f"{_GUARD}-0.dist-info/entry_points.txt": f"[pytest11]\n{_GUARD} = {_GUARD}\n",
        }
        for name, text in files.items():
            write_file(folder / name, bytes_of(text))
        return {"PYTHONPATH": os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))}

    def _own_reports(self, copy: Path) -> list[Path]:
        return sorted(copy.glob(self.grader.report)) if self.grader.report else []

    def _bring_scripts(self, copy: Path) -> list[str]:
        """Copy the grader's files beside the answer, which they import. Gives the arguments to run."""
        grader, folder = self.grader, (self.case.root / self.grader.folder).absolute()
        files = grader.further_files(self.case)
        names = {file: inner_name(file.relative_to(folder).as_posix()) for file in files}
        wanted = {file: name for file, name in names.items() if name and name != grader.answer_name}
        lay_over(copy, {name: text_of(file.read_bytes()) for file, name in wanted.items()})
        argv = list(grader.run)
        for position, file in grader.outside_scripts(self.case).items():
            if file not in wanted:
                argv[position] = str(file)
            elif position == 0:
                argv[0] = str(copy / wanted[file])
        return argv


def _missing_module(run: _Run) -> bool:
    """Whether something could not be loaded, which a change to the machine can cause too."""
    said = "\n".join([run.ending.text, *(each.message for each in run.results or ())])
    return bool(re.search(r"ModuleNotFoundError|ImportError|Cannot find (?:module|package)", said))


def _is_named(name: str, pattern: str) -> bool:
    """A test goes by its whole name or any end of it, also as pytest's command line writes it."""
    dotted, wanted = (re.sub(r"(?:\.py)?::|/", ".", each) for each in (name, pattern))
    wanted = wanted.replace("[", "[[]")
    return any(fnmatchcase(f".{dotted}", f"*.{wanted}{parameters}") for parameters in ("", "[[]*]"))
