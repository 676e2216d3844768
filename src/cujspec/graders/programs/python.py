"""The `python` grader: a function of the user's, called in a worker process."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import ClassVar

from cujspec import limits
from cujspec.data import Data, as_plain, as_text, is_blank
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.depends import depended_files
from cujspec.graders.failures import no_answer, nothing_at_source, wrong_answer_reason
from cujspec.graders.output.extract import Extract
from cujspec.graders.output.source import NOTHING, source_value
from cujspec.graders.probe import Check
from cujspec.graders.programs.blame import guarded, known_good
from cujspec.graders.programs.foreign import ForeignGrader, answer_text, task_data
from cujspec.graders.programs.python_call import grade
from cujspec.graders.programs.scripts import outline, with_local_imports
from cujspec.options import Fault, option
from cujspec.processes.environment import clean_environment
from cujspec.processes.reads import UnhashedRead
from cujspec.processes.user_code import UserFunction
from cujspec.processes.worker import Host, WorkerError, WorkerRaised, WorkerTimeout, WorkerUnavailable
from cujspec.verdict import LIMIT_EXCEEDED, Verdict, machinery_error
from cujspec.wording import suggest
from cujspec.workspaces.changes import has_edits
from cujspec.workspaces.copies import fresh_copy

_FILE_AND_NAME = re.compile(r"[^\0]+\.py:[^\W\d]\w*(?:\.[^\W\d]\w*)*")  # g.py:Checker.grade


@dataclass(frozen=True, kw_only=True)
class FunctionGrader(ForeignGrader):
    """A grader that calls Python code in a worker."""

    runs_code: ClassVar[bool] = True

    extract: Extract = option("How the answer is found in that text.", "whole")
    timeout: Decimal = option(
        "Seconds that one call may take.", Decimal(30), minimum=0, exclusive=True, looser="higher"
    )
    memory: int = option(
        "MiB of memory that the function may use; 0 for no limit.", 4096, minimum=0, looser="higher or 0"
    )
    env: tuple[str, ...] = option("Names of environment variables to pass on.", (), lone=True)


@dataclass(frozen=True, kw_only=True)
class PythonGrader(FunctionGrader):
    """Calls a Python function of yours, as `name(output, task)`."""

    type: ClassVar[str] = "python"

    call: str = option("The function, as file.py:name. It returns a bool, a Verdict, or None for unscored.")

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if not _FILE_AND_NAME.fullmatch(self.call):
            yield Fault("call", f"`call` cannot be `{self.call}`", "write it as in graders.py:is_right")

    def own_files(self, folder: Path) -> Iterator[Path]:
        written, _, name = self.call.rpartition(":")
        file = folder / written
        try:
            found, files = outline(file.read_bytes()), with_local_imports(file)
        except OSError as error:
            message = f"cannot read `{written}`: {error.strerror}"
            mend = "its path is relative to the file that names it"
            raise Unusable(message, mend, "missing-file") from None
        if found.fault:
            raise Unusable(f"`{written}` is not valid Python: {found.fault}", "correct it", "invalid-python")
        if found.names.isdisjoint({name.partition(".")[0], "*"}):
            mend = suggest(name, sorted(found.names), "names in it")
            raise Unusable(f"`{written}` defines no `{name}`", mend, "missing-function")
        return iter(files)

    def bind(self, case: Case) -> Check:
        written, _, name = self.call.rpartition(":")
        file = (case.root / self.folder / written).absolute()
        return guarded(Caller(self, self.own_case(case), str(file), name, self.call).check)


class Caller:
    """Grades with the function `name` of the file or module `where`, which messages call `shown`."""

    def __init__(self, grader: FunctionGrader, case: Case, where: str, name: str, shown: str) -> None:
        self.grader, self.case, self.task, self.shown = grader, case, task_data(case), shown
        folder = (case.root / grader.folder).absolute()
        files = {file: file.read_bytes() for file in grader.own_files(folder)}
        depends = depended_files(folder, grader.depends)
        stamps = [(file, file.stat().st_mtime_ns, file.stat().st_size) for file in depends]
        env = clean_environment(grader.env)
        bounds = case.secrets.bounds(case.root) if case.secrets else None
        content = repr((where, folder, files, stamps, env, grader.memory, bounds and bounds.digest))
        pool = "python " + hashlib.sha256(content.encode("utf-8", "replace")).hexdigest()
        function = UserFunction(where, name, str(folder))
        self.host = Host(
            function, pool, float(grader.timeout), env, grader.memory * limits.MIB or None, bounds=bounds
        )
        self.borrowed = grader.borrowed_format(case) if grader.reads_prose else None

    def check(self, output: Data) -> Verdict:
        try:
            return self._grade(output)
        except WorkerTimeout:
            return self._after_timeout()
        except WorkerUnavailable as error:
            return machinery_error("grader cannot be loaded", f"`{self.shown}` cannot be loaded: {error}")
        except WorkerError as error:
            if isinstance(error, WorkerRaised) and error.kind == UnhashedRead.__name__:
                return self._unhashed(error.message)
            return machinery_error("grader crashed", f"`{self.shown}` crashed: {error}")

    def _grade(self, output: Data) -> Verdict:
        grader, case = self.grader, self.case
        value = source_value(grader.source, output, case)
        if value is NOTHING:
            return nothing_at_source(output)
        reply = as_text(value)
        as_data = grader.source == "raw" or isinstance(value, Mapping | list | tuple)
        if as_data and grader.extract == "whole" and not (grader.normalize and isinstance(value, str)):
            handed = as_plain(value)
        elif (handed := answer_text(grader, reply, case, self.borrowed)) is None:
            return no_answer(reply, "the reply has no answer where `extract` looks")
        workspace, copy = case.workspace, None
        with ExitStack() as stack:
            if workspace:
                copy = stack.enter_context(fresh_copy(case.root, workspace, output, sealed=case.sealed))
            verdict: Verdict = self.host.call(grade, handed, self.task | {"workspace": copy})
        if verdict.status == "incorrect" and not verdict.reason and not (workspace and has_edits(output)):
            verdict = replace(verdict, reason=wrong_answer_reason(reply))
        if is_blank(verdict.answer):
            return replace(verdict, answer=as_text(handed))
        return verdict

    def _unhashed(self, path: str) -> Verdict:
        assert self.case.secrets is not None
        name = Path(os.path.relpath(path, (self.case.secrets.home / self.grader.folder).resolve())).as_posix()
        said = (
            f"`{self.shown}` reads {name}, which is not hashed as it stands, so an edit could change verdicts unseen: "
            f"add `depends: [{name}]` to the grader, and open it by a path relative to the grader; "
            "for a secret, use `env`"
        )
        return machinery_error("grader reads an unhashed file", said)

    def _after_timeout(self) -> Verdict:
        too_long = f"`{self.shown}` ran for over {self.grader.timeout} s"
        for good in known_good(self.grader, self.case, self.grader.gold_outputs(self.case))[:1]:
            try:
                self._grade(good)
            except WorkerError:
                return machinery_error("grader timed out", f"{too_long}, and fails on a known-good reply too")
        return Verdict("incorrect", LIMIT_EXCEEDED, explanation=too_long)
