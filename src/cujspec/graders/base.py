"""The contract that every grader meets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Final, TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders import changes
from cujspec.graders.case import Case, GraderFixtures
from cujspec.graders.output.extract import ByPattern, Extract, default_frame
from cujspec.graders.output.normalize import Step
from cujspec.graders.output.source import InFile, Source, output_holding
from cujspec.graders.probe import Check, Mutant, Probe, WaivableProbe
from cujspec.options import Answer, Fault, Options, option

# Where the parts of one name are in a grader: for each, the steps down to it, from 1, as in "2" or "1.1 2.1".
Place: TypeAlias = str
WHOLE: Final[Place] = "whole"


class Unusable(Exception):
    """The grader cannot grade this task, most often because it cannot read the expected answer."""

    def __init__(self, message: str, mend: str, code: str = "unreadable-expected") -> None:
        super().__init__(message, mend, code)
        self.message, self.mend, self.code = message, mend, code


@dataclass(frozen=True, kw_only=True)
class Grader(Options):
    """Decides whether an output is right."""

    # It runs code that the spec brings, which `--no-exec` forbids, and may read all of the task.
    runs_code: ClassVar[bool] = False
    # It starts a program for each output: slow enough to run in parallel and to cache.
    starts_program: ClassVar[bool] = False
    # The packages whose version can change its verdicts. The lock records them.
    libraries: ClassVar[tuple[str, ...]] = ()
    # Each of its parts is handed the whole output, and its verdict follows from theirs.
    combines: ClassVar[bool] = False
    # It passes what its parts fail.
    negates: ClassVar[bool] = False
    # The status with which one part decides its verdict, whatever the others say.
    decided_by: ClassVar[str] = ""
    # It passes only if each of its parts does, so that each has a rate of its own.
    needs_every_part: ClassVar[bool] = False
    # Its verdict is that of its one part.
    hands_on_verdict: ClassVar[bool] = False
    # It checks only the form of a reply, so another task's answer may rightly pass.
    checks_form: ClassVar[bool] = False
    # It only counts, so any words will do: the prompt may rightly pass, and an answer can be padded to suit it.
    only_counts: ClassVar[bool] = False
    # Blanks around the expected answer count.
    keeps_blanks: ClassVar[bool] = False

    name: str | None = option(
        "For a part of a combined grader: its name in reports and gates.", None, hashed=False
    )
    weight: Decimal = option(
        "For a part of `all`: its weight in `score`. It never changes `status`.",
        Decimal(1),
        minimum=0,
        maximum=1_000_000,
        exclusive=True,
    )
    description: str = option("A note for readers. It is not hashed.", "", hashed=False)
    expected: Answer = option("An expected answer of its own, in place of the task's.", None)
    pinned: str | None = option(
        "A format instruction. It is appended to the prompt, and other spellings need not pass.", None
    )
    depends: tuple[str, ...] = option(
        "Globs of further files that decide the verdict.", (), lone=True, looser=changes.depends
    )
    fixtures: tuple[GraderFixtures, ...] = option(
        "Replies whose verdict is known.", (), lone=True, looser=changes.fixtures
    )
    waive: Mapping[WaivableProbe, str] = option(
        "Probes to turn off, each with its reason.", {}, looser=changes.waivers
    )
    folder: str = option(
        "The folder that the grader's files are in. By default, that of the file it is written in.", "."
    )

    def bind(self, case: Case) -> Check:
        """Read the expected answer once, and return the function that grades outputs for this task.

        Raises Unusable. It must be quick and run none of the spec's code. The function may be
        called from several threads, and may raise LimitExceeded.
        """
        raise NotImplementedError

    def probes(self, case: Case) -> Iterator[Probe]:
        """Probes made from the expected answer, the `gold` of that answer first.

        The proof adds those that need no expected answer: `empty`, `refusal` and `echo`.
        """
        return iter(())

    def mutants(self, case: Case) -> Iterator[Mutant]:
        """For one that runs code: the expected answer, changed in ways that are most often wrong."""
        return iter(())

    def known_format(self, case: Case) -> "Grader | None":
        """For one that runs code: the answer format whose verdicts it must share."""
        return None

    def gold_beside(self, parts: Sequence["Grader"], answer: str, case: Case) -> Data:
        """For one of the `parts` of `all` that check form: an output that suits them and holds `answer`."""
        return None

    def advice(self, case: Case) -> Iterator[Fault]:
        """Doubts about using this grader on this task, such as an unstated precision."""
        return iter(())

    def parts(self) -> tuple["Grader", ...]:
        """The graders inside this one."""
        return ()

    @property
    def default_name(self) -> str:
        return self.type

    def part_names(self) -> list[str]:
        """What reports call each part: its name, else its type, numbered from the second of a kind."""
        names: list[str] = []
        written = {part.name for part in self.parts()}
        for part in self.parts():
            name = stem = part.name or part.default_name
            number = 1
            while name in names or (name != part.name and name in written):
                number += 1
                name = f"{stem} {number}"
            names.append(name)
        return names

    @cached_property
    def named_parts(self) -> Mapping[str, Place]:
        """What has a rate of its own: each part of `all`, any further in that has a `name`, and itself if it has."""
        found: dict[str, list[str]] = {}
        if self.needs_every_part and not self.hands_on_verdict:
            for number, (name, part) in enumerate(zip(self.part_names(), self.parts(), strict=True), 1):
                found.setdefault(name, []).append(str(number))
                for inner, steps in part.named_within():
                    found.setdefault(inner, []).append(f"{number}.{steps}")
        whole = {self.name: WHOLE} if self.name else {}
        return {name: " ".join(paths) for name, paths in found.items()} | whole

    @cached_property
    def pins_format(self) -> bool:
        return any(part.pinned for part in self.walk())

    def named_within(self) -> Iterator[tuple[str, str]]:
        """Each `name` on a part that must pass, at any depth, with the steps down to it."""
        for number, part in enumerate(self.parts() if self.needs_every_part else (), 1):
            if part.name:
                yield part.name, str(number)
            yield from ((name, f"{number}.{steps}") for name, steps in part.named_within())

    def reads_transcript(self) -> bool:
        """Whether it looks at more of a transcript than the last reply."""
        return False

    def workspace_file(self) -> str | None:
        """The one file of the workspace that it reads in place of the reply, if it does."""
        return None

    def runs_setup(self) -> bool:
        """Whether it runs the workspace's `setup`, which `--no-exec` forbids, though no other code."""
        return False

    @classmethod
    def searches(cls, options: Mapping[str, Data]) -> bool:
        """Whether, with these options as written, it looks for something in its text and ignores the rest."""
        return False

    def own_files(self, folder: Path) -> Iterator[Path]:
        """The files that its own options name, which are hashed and bundled. Raises Unusable."""
        return iter(())

    def reply_saying(self, text: str, case: Case) -> Data:
        """An output in which this grader would find `text` as the reply, or None if there is none."""
        return text

    def for_reader(self, answer: Data) -> str:
        """An expected or a given answer, as a report shows it. Blank for one that is not for this grader."""
        return "" if self.checks_form else as_text(answer)

    def own_case(self, case: Case) -> Case:
        """The task with this grader's own expected answer, if it has one."""
        return case if self.expected is None else replace(case, expected=self.expected, aliases=())

    def handed(self, output: Data, case: Case) -> Data:
        """For one that `combines`: what its parts see of an output."""
        return output

    def walk(self) -> Iterator["Grader"]:
        yield self
        for part in self.parts():
            yield from part.walk()


@dataclass(frozen=True, kw_only=True)
class TextGrader(Grader):
    """A grader that picks its text, finds the answer in it, and cleans it."""

    # `normalize` cleans the expected answer too.
    normalizes_expected: ClassVar[bool] = False

    source: Source = option("Which text is graded.", "final", looser=changes.source)
    extract: Extract = option("How the answer is found in that text.", "auto", looser=changes.extract)
    frame: str | None = option('How a reply carries an answer, as "#### {answer}". Probes use it.', None)
    normalize: tuple[Step, ...] = option(
        "Steps that clean both sides, in order.", (), lone=True, looser=changes.normalize
    )

    def faults(self) -> Iterator[Fault]:
        if self.frame is not None and "{answer}" not in self.frame:
            yield Fault("frame", "`frame` has no place for the answer", "write {answer} where it goes")

    def reads_transcript(self) -> bool:
        return self.source == "transcript"

    @cached_property
    def reads_prose(self) -> bool:
        """Whether it finds the answer by what the reply says, and not by a place that the spec gives."""
        return self.extract in ("auto", "stated")

    def workspace_file(self) -> str | None:
        return self.source.file if isinstance(self.source, InFile) else None

    def framed(self, answer: str) -> str:
        """The answer as a reply would carry it."""
        return answer.join(self._around_answer)

    @cached_property
    def _around_answer(self) -> list[str]:
        if self.frame is None and isinstance(self.extract, ByPattern):
            raise Unusable(
                "probes cannot be made for `extract: {regex: …}` without a `frame`",
                'add a reply that the pattern matches, such as frame: "#### {answer}"',
                "missing-frame",
            )
        return (self.frame or default_frame(self.extract)).split("{answer}")

    def reply_saying(self, text: str, case: Case) -> Data:
        return output_holding(self.source, text)
