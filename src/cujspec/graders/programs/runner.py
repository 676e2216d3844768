"""The options of graders that start a program, and one run of that program on one output."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from cujspec import limits
from cujspec.data import Data, as_text
from cujspec.graders.base import TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.depends import depended_files
from cujspec.graders.failures import wrong_answer_reason
from cujspec.graders.format import Format
from cujspec.graders.output.extract import Extract
from cujspec.graders.output.source import source_text
from cujspec.graders.programs import blame
from cujspec.graders.programs.foreign import answer_text
from cujspec.graders.programs.scripts import with_local_imports
from cujspec.options import Fault, option
from cujspec.options.changes import CHANGES, WEAKENS, entries
from cujspec.processes.environment import clean_environment
from cujspec.processes.isolation import Isolation
from cujspec.processes.lookup import CannotStart
from cujspec.processes.program import Finished, isolation_method, run_program
from cujspec.processes.warm import Warm
from cujspec.verdict import INVALID_FORMAT, LIMIT_EXCEEDED, Verdict
from cujspec.wording import listing, suggest
from cujspec.workspaces.changes import as_change, changed_files, file_text, files_after, is_change
from cujspec.workspaces.copies import fresh_copy, lay_over
from cujspec.workspaces.files import with_lf
from cujspec.workspaces.listing import matcher, workspace_files
from cujspec.workspaces.options import inner_name
from cujspec.workspaces.secrets import Secrets
from cujspec.workspaces.setup import shared_folders

_PLACEHOLDER = re.compile(r"\{(answer_file|junit|task_file|expected)\}")
# What a program's name may end in, with this system's kind first.
_SUFFIXES = (".cmd", ".bat", ".exe", "") if os.name == "nt" else ("", ".cmd", ".bat", ".exe")
# Tools give up on a cache that they may not write, and on settings that they may not read.
_IN_HOME = (
    *("XDG_CACHE_HOME", "GOCACHE", "npm_config_cache"),
    *("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "npm_config_userconfig"),
)
_NOT_FOUND = re.compile(
    r"No such file|not found|Permission denied|No module named|ImportError|[Cc]an(?:no|')t (?:find|open)|ENOENT|EACCES"
)
_READ_ONLY = re.compile("Read-only file system|EROFS")
_ISOLATED = "the program may write only to its own folder and TMPDIR: if it needs more, add `sandbox: none`"
_UNHASHED = (
    "a grader sees only the project files that are hashed: if it needs another, list it in `depends`, "
    "and open it by a path relative to the grader; `sandbox: none` lifts that, and lets it write anywhere"
)


class Ending(NamedTuple):
    """How one run of the program ended."""

    text: str
    mode: str = blame.FAILS  # What a failure would say of the machine, had the input been a good one.
    exited_0: bool = False
    reason: str | None = None  # Set if time or memory ran out. This only labels a failure.
    plain_no: bool = False  # It exited 1 with no complaint, as `grep` and `test` do.
    advice: str = ""  # For a failure on a good input.


class Submission(NamedTuple):
    """What an output puts before the program."""

    answer: str
    files: Mapping[str, str | None]  # Its changes to the workspace, without the protected ones.


@dataclass(frozen=True)
class Received:
    """A submission, and what a verdict says of where it came from."""

    submission: Submission
    shown: str
    reason: str | None  # Why it would fail, if it is blank or declines.
    put_back: tuple[str, ...] = ()

    def verdict(
        self,
        right: bool,
        explanation: str = "",
        reason: str | None = None,
        score: float | None = None,
        parts: Mapping[str, bool] | None = None,
    ) -> Verdict:
        if self.put_back:
            note = f"protected files were changed, and put back: {listing(self.put_back)}"
            explanation = f"{note}\n{explanation}"
        if right:
            return Verdict("correct", None, self.shown, explanation.strip(), score, parts)
        return Verdict("incorrect", self.reason or reason, self.shown, explanation.strip(), score, parts)


@dataclass(frozen=True, kw_only=True)
class ProgramGrader(TextGrader):
    """A grader that runs a program in a fresh folder."""

    runs_code: ClassVar[bool] = True
    starts_program: ClassVar[bool] = True
    placeholders: ClassVar[tuple[str, ...]] = ("answer_file",)
    always_protected: ClassVar[tuple[str, ...]] = ()

    run: tuple[str, ...] = option("The program and its arguments. No shell reads them.", ())
    extract: Extract = option("How the answer is found in that text.", "code")
    answer_file: str | None = option("The file that the answer is written to.", None)
    prefix: str = option("Text put before the answer, such as the start of a function.", "")
    files: Mapping[str, str] = option(
        "Files to write beside the answer, by name. The agent never sees them.",
        {},
        looser=entries(CHANGES, WEAKENS),
    )
    protect: tuple[str, ...] = option(
        "Patterns, as in .gitignore, of workspace files that are put back before grading.",
        (),
        lone=True,
        looser="fewer",
    )
    timeout: Decimal = option(
        "Seconds that one run may take.", Decimal(60), minimum=0, exclusive=True, looser="higher"
    )
    memory: int = option(
        "MiB of memory that the program may use; 0 for no limit.", 4096, minimum=0, looser="higher or 0"
    )
    env: tuple[str, ...] = option("Names of environment variables to pass on.", (), lone=True)
    sandbox: Literal["auto", "bubblewrap", "none"] = option(
        "`auto` isolates the program where the system can. `bubblewrap` also takes away the network.",
        "auto",
        looser=("bubblewrap", "auto", "none"),
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        for key, name in (*(("files", name) for name in self.files), ("answer_file", self.answer_file)):
            if name is not None and inner_name(name) is None:
                mend = "write it as in src/a.py"
                yield Fault(key, f"`{name}` is not a file inside the working folder", mend)
        if self.answer_name and self.answer_name in map(inner_name, self.files):
            yield Fault("files", f"`{self.answer_file}` is also the `answer_file`", "rename one of them")
        for name in self.env:
            if "=" in name or name.upper() == "CUJSPEC_KEY":
                mend = "list only names, and not the holdout's key; values come from the caller"
                yield Fault("env", f"`{name.partition('=')[0]}` cannot be passed like this", mend)
        if any(each in ("{answer}", "{output}") for each in self.run):
            mend = "read it from standard input, or set `answer_file` and pass {answer_file}"
            yield Fault("run", "a reply is never put in an argument", mend)
        for name in {name for each in self.run for name in _PLACEHOLDER.findall(each)} - {*self.placeholders}:
            mend = suggest(name, self.placeholders, "placeholders")
            yield Fault("run", f"`{self.type}` has no placeholder {{{name}}}", mend)
        if self.uses("answer_file") and self.answer_file is None:
            yield Fault("run", "{answer_file} stands for nothing", "set `answer_file`")

    @property
    def answer_name(self) -> str | None:
        return inner_name(self.answer_file or "")

    def uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in each for each in self.run)

    def scripts(self, folder: Path) -> dict[int, list[Path]]:
        """The files of the grader's folder that `run` names, by position. The first is for this system."""
        made = {self.answer_name, *map(inner_name, self.files)} - {None}
        found = {}
        for position, word in enumerate(self.run):
            if not Path(word).is_absolute() and inner_name(word) not in made:
                suffixes = ("",) if position else _SUFFIXES
                # Path.is_file raises for a long argument, such as a script given with -c.
                if files := [folder / (word + s) for s in suffixes if os.path.isfile(folder / (word + s))]:  # noqa: PTH113
                    found[position] = files
        return found

    def own_files(self, folder: Path) -> Iterator[Path]:
        scripts = (file for files in self.scripts(folder).values() for file in files)
        return iter(sorted({file for script in scripts for file in with_local_imports(script)}))

    def outside_scripts(self, case: Case) -> dict[int, Path]:
        """Those scripts, but for names that the workspace has too: there the agent's file is meant."""
        found = self.scripts((case.root / self.folder).absolute())
        inside = workspace_files(case.root, case.workspace) if found else ()
        return {at: files[0] for at, files in found.items() if inner_name(self.run[at]) not in inside}

    def require_workspace_for_changes(self, case: Case) -> None:
        if case.workspace is None and is_change(case.expected) and self.source == "final":
            raise Unusable(
                "the expected answer is a change to files, but the task has no `workspace`",
                "add `workspace`, or give the answer as text",
                "missing-workspace",
            )

    def reads_only_workspace(self, case: Case) -> bool:
        return self.answer_file is None

    def receive(self, output: Data, case: Case, borrowed: Format[Any] | None = None) -> Received | Verdict:
        """The output made ready to run, or the verdict on one with no answer. Raises BadChange."""
        changed = {}
        if case.workspace:
            change = as_change(output) if self.reads_only_workspace(case) else output
            changed = files_after(case.root, case.workspace, change, sealed=case.sealed)
        reply = source_text(self.source, output, case)
        answer = None if reply is None else answer_text(self, reply, case, borrowed)
        if changed:
            return self._with_changes(answer or "", changed, case)
        if answer is not None:
            return Received(Submission(answer, {}), answer, wrong_answer_reason(reply or ""))
        where = "where `extract` looks"
        if reply is None:
            reply, where = as_text(output), "at the grader's `source`"
        return Verdict("incorrect", wrong_answer_reason(reply) or INVALID_FORMAT, reply, f"no answer {where}")

    def _with_changes(self, answer: str, changed: Mapping[str, str | None], case: Case) -> Received:
        # Without regard to case, since on Windows and macOS Conftest.py is conftest.py.
        protected = matcher(each.lower() for each in (*self.always_protected, *self.protect))
        given = set(map(inner_name, self.files))
        refused = {name for name in changed if protected(name.lower()) or name in given}
        # Replacing or deleting a folder would take the protected files in it along.
        kept = [name for name in workspace_files(case.root, case.workspace) if protected(name.lower())]
        above = {parent.as_posix().lower() for name in kept for parent in Path(name).parents}
        refused |= {name for name in changed if name.lower() in above}
        put_back = tuple(name for name in sorted(refused) if self._differs(name, changed[name], case))
        files = {name: text for name, text in changed.items() if name not in refused}
        return Received(Submission(answer, files), f"changed {listing(sorted(changed))}", None, put_back)

    def _differs(self, name: str, text: str | None, case: Case) -> bool:
        return text is None or with_lf(text) != file_text(case.root, case.workspace, None, name)

    @contextmanager
    def staged(self, submission: Submission, case: Case) -> Iterator[Path]:
        """A fresh working folder that holds the submission. Raises BadChange and CujspecError."""
        change, answers = {"files": submission.files}, _secrets(case).answers_in(case.workspace)
        with fresh_copy(case.root, case.workspace, change, sealed=case.sealed, without=answers) as copy:
            lay_over(copy, changed_files({"files": self.files}))
            if self.answer_name and self.answer_name not in submission.files:
                lay_over(copy, {self.answer_name: self.prefix + submission.answer})
            yield copy

    def execute(
        self,
        argv: Sequence[str],
        copy: Path,
        case: Case,
        *,
        values: Mapping[str, str],
        stdin: str = "",
        readable: Sequence[Path] = (),
        env: Mapping[str, str] | None = None,
        hashed_only: bool = False,
        script: Path | None = None,
    ) -> Ending:
        """Fill in the placeholders and run. `hashed_only` hides every other file of the project.

        `script` is the one that `argv` has this Python run, if it can be run from a warm process.
        """
        filled = {"answer_file": self.answer_name or "", **values}
        temporary = copy.parent / "tmp"  # So that whatever the program leaves is removed with the copy.
        temporary.mkdir()
        shared = clean_environment(self.env) | {"PYTHONDONTWRITEBYTECODE": "1"}
        env = shared | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary)) | dict(env or {})
        # What Python finds on the user's own path, as it starts, must be found under isolation.
        warm = Warm(str(script), shared) if script and "PYTHONPATH" not in shared else None
        if isolation := self._isolation(case, env, copy, readable, hashed_only):
            env |= {name: str(temporary / name.lower()) for name in _IN_HOME if name not in self.env}
        try:
            done = run_program(
                [_PLACEHOLDER.sub(lambda found: filled[found[1]], each) for each in argv],
                cwd=copy,
                stdin=stdin,
                env=env,
                timeout=float(self.timeout),
                memory_bytes=self.memory * limits.MIB or None,
                isolation=isolation,
                warm=warm,
            )
        except CannotStart as error:
            return Ending(f"{error}; install it, or correct `run`", blame.CANNOT_START)
        ending = self._ending(done, copy)
        if isolation and done.exit_code and _READ_ONLY.search(done.last_words()):
            return ending._replace(advice=_ISOLATED)
        if isolation and hashed_only and done.exit_code and _NOT_FOUND.search(done.last_words()):
            return ending._replace(advice=_UNHASHED)
        return ending

    def _isolation(
        self, case: Case, env: Mapping[str, str], copy: Path, readable: Sequence[Path], hashed_only: bool
    ) -> Isolation | None:
        if self.sandbox == "none":
            return None
        offline = self.sandbox == "bubblewrap"
        method = "bubblewrap" if offline else isolation_method()
        if method is None:
            return None
        readable = [*readable, *shared_folders(case.root, case.workspace, sealed=case.sealed)]
        return _secrets(case).for_code(
            method, env, copy, readable, offline=offline, whole_project=hashed_only
        )

    def further_files(self, case: Case) -> list[Path]:
        """Every file of the grader's folder that decides the verdict."""
        folder = (case.root / self.folder).absolute()
        files = [file for each in self.outside_scripts(case).values() for file in with_local_imports(each)]
        return files + depended_files(folder, self.depends)

    def _ending(self, done: Finished, copy: Path) -> Ending:
        if done.timed_out:
            return Ending(f"it ran for over {self.timeout} s", blame.TIMES_OUT, reason=LIMIT_EXCEEDED)
        how = f"exited with status {done.exit_code}"
        if done.exit_code < 0:
            how = f"was killed by signal {-done.exit_code}"
        text = f"it {how}\n{done.last_words()}".replace(f"{copy}{os.sep}", "").strip()
        reason = LIMIT_EXCEEDED if re.search(r"MemoryError|out of memory", done.last_words()) else None
        plain_no = done.exit_code == 1 and not done.stderr.strip()
        return Ending(text, blame.FAILS, done.exit_code == 0, reason, plain_no)


def _secrets(case: Case) -> Secrets:
    return case.secrets or _of_no_suite(case.root.absolute())


_of_no_suite = lru_cache(maxsize=16)(Secrets)
