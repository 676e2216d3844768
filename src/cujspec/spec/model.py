"""The resolved suite: what every later layer works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cujspec.data import Data
from cujspec.diagnostics import Location
from cujspec.graders import changes
from cujspec.graders.base import Grader, Place
from cujspec.graders.case import Case
from cujspec.graders.conversation import SystemFile
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import WaivableProbe
from cujspec.graders.script import pinned_by_turn
from cujspec.options import Options, dump, option
from cujspec.sealing import Key
from cujspec.spec.judges import Judge, Model
from cujspec.spec.layout import AS_IT_SAYS, Layout
from cujspec.spec.plan import AgentPolicy, Gate, Plan
from cujspec.workspaces.secrets import Secrets


class Origin(NamedTuple):
    """Where a task was written."""

    task: Location | None = None  # Its entry, or its row in a dataset.
    entry: Location | None = None  # Its entry in the spec, which a dataset's tasks share.
    grader: Location | None = None
    numbered: bool = False  # Its id is only its row's number.
    written: Data = None  # The entry as parsed, for the places of its members.
    columns: tuple[str, ...] = ()  # Those of its dataset.
    kept: Data = None  # Its member of the spec's own `fixtures`, as parsed.


class Written(NamedTuple):
    """A grader, gate, model or judge, with what it was read from."""

    options: Options
    written: Data
    at: Location | None


@dataclass(frozen=True, kw_only=True)
class Task(Case):
    """One thing that a model or agent must get right."""

    description: str = option("A note for readers. It is not hashed.", "", hashed=False)
    tags: tuple[str, ...] = option("Labels that are each reported, and can be gated.", (), lone=True)
    show_choices: bool = option("Whether the lettered choices follow the prompt.", True)
    grader: Grader | None = option("A grader's name, a type's name, or a grader written in place.", None)
    judges: tuple[str, ...] = option(
        "Judges that see the outputs that passed the grader.", (), lone=True, looser="fewer"
    )
    waive: Mapping[WaivableProbe, str] = option(
        "Probes to turn off, each with its reason.", {}, looser=changes.waivers
    )

    # The digest of each file that its grader and workspace name, by path from the suite's root.
    files: Mapping[str, str] = field(default_factory=dict)
    origin: Origin = field(default=Origin(), compare=False, repr=False)
    # Of a sealed task that was read without its key, and has only a stand-in for its grader.
    stored_parts: Mapping[str, Place] | None = field(default=None, compare=False, repr=False)

    @cached_property
    def parts(self) -> Mapping[str, Place]:
        """The parts of its grader that have a rate of their own."""
        if self.stored_parts is not None:
            return self.stored_parts
        return self.grader.named_parts if self.grader else {}

    @property
    def full_prompt(self) -> str:
        """What is sent first: the prompt, the lettered choices, and any pinned instruction."""
        is_plain = not (self.turns or self.choices or (self.grader and self.grader.pins_format))
        return self.prompt if is_plain else self.script[0]

    @property
    def script(self) -> list[str]:
        """What is sent in each of its own turns. The choices belong to the last."""
        turns = [[text] for text in self.turns or (self.prompt,)]
        shown = self.choices if self.show_choices else ()
        turns[-1].append("\n".join(f"{choice_label(index)}. {text}" for index, text in enumerate(shown)))
        for number, pinned in dict.fromkeys(pinned_by_turn(self.grader, len(turns)) if self.grader else ()):
            turns[number - 1].append(pinned)
        return ["\n\n".join(filter(None, texts)) for texts in turns]

    @property
    def preamble(self) -> list[Data]:
        """The messages that go before the prompt."""
        system = self.system
        if isinstance(system, SystemFile):
            system = (self.root / system.file).read_text(encoding="utf-8-sig").strip()
        earlier = [{"content": None} | dump(each) for each in self.history]
        return [{"role": "system", "content": system}, *earlier] if system else earlier

    @property
    def only_computes(self) -> bool:
        """Whether a forked copy of this process may grade it."""
        return self.workspace is None and not (self.grader and runs_code(self.grader))

    @property
    def is_conversation(self) -> bool:
        """Whether the user may speak again after the first reply."""
        return len(self.turns) > 1 or self.user is not None

    @property
    def setting(self) -> list[Data]:
        """What tells it from another task with the same prompt. Empty for a prompt that stands alone."""
        parts = (self.system, self.history, self.turns[1:], self.user)
        return dump(parts) if any(parts) else []

    @property
    def reference(self) -> Data:
        """The expected answer: its whole grader's own, if that has one."""
        if self.grader:
            return self.grader.own_case(self).expected
        return self.expected

    @property
    def waivers(self) -> Mapping[WaivableProbe, str]:
        """Its own waivers and its whole grader's."""
        if self.grader:
            return {**self.grader.waive, **self.waive}
        return self.waive

    def is_selected_by(self, gate: Gate) -> bool:
        return gate.selects(self.lane, self.split, self.tags) and (
            gate.part is None or gate.part in self.parts
        )


def choice_label(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    letter = chr(ord("A") + index % 26)
    if index < 26:
        return letter
    return choice_label(index // 26 - 1) + letter


@dataclass(frozen=True)
class SealedEntry:
    """A `from` entry over a sealed dataset. It is known, and hashed, without the key."""

    file: str  # From the suite's root.
    ciphertext: str  # The file's digest.
    template: Task  # The entry with its templates left as text.
    task_ids: tuple[str, ...] = ()  # Empty until it has been opened with the key.
    layout: Layout = AS_IT_SAYS


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    root: Path  # The absolute folder that its paths are relative to.
    hash: str = ""
    tasks: Mapping[str, Task]  # By id, in the order written, without the excluded ones.
    task_hashes: Mapping[str, str] = field(default_factory=dict)
    exclude: Mapping[str, str] = field(default_factory=dict)
    plan: Plan | None = None
    agent: AgentPolicy = field(default_factory=AgentPolicy)
    gates: tuple[Gate, ...] = ()
    roles: Mapping[str, tuple[Model, ...]] = field(default_factory=dict)
    judges: Mapping[str, Judge] = field(default_factory=dict)
    model_files: Mapping[str, str] = field(default_factory=dict)  # As `Task.files`, for roles and judges.
    sealed: tuple[SealedEntry, ...] = ()
    # Without it, a spec's sealed tasks are absent, and a snapshot's have only id, lane, tags and split.
    key: Key | None = field(default=None, repr=False, compare=False)

    secrets: Secrets | None = field(default=None, repr=False, compare=False)
    copied_to: Path | None = None  # During a run, the root of the copy that its files are read from.

    # Only a suite read from its spec has these.
    path: Path | None = None  # The spec file, as it was given.
    sources: tuple[Path, ...] = ()  # Every file that it was read from or names.
    graders: Mapping[str, Grader] = field(default_factory=dict)  # The named ones.
    # Where each grader, part, gate, model and judge was written, by its `id()`.
    written: Mapping[int, Written] = field(default_factory=dict, repr=False, compare=False)

    @property
    def files_root(self) -> Path:
        return self.copied_to or self.root

    @property
    def files(self) -> dict[str, str]:
        """Every file that grading or judging needs, with its digest."""
        tasks = (*self.tasks.values(), *(entry.template for entry in self.sealed))
        every = dict(self.model_files)
        for files in {id(task.files): task.files for task in tasks if task.files}.values():
            every.update(files)
        return every
