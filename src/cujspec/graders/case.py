"""What a grader may know of a task, and the examples written for it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cujspec.data import Data
from cujspec.graders import changes
from cujspec.graders.conversation import ChatMessage, SimulatedUser, SystemFile
from cujspec.options import Answer, Options, option
from cujspec.options.changes import TIGHTENS, Change, Pair, difference, items
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.secrets import Secrets


@dataclass(frozen=True, kw_only=True)
class Fixtures(Options):
    """Replies whose verdict is known."""

    good: tuple[Answer, ...] = option("Replies that must pass.", (), lone=True)
    bad: tuple[Answer, ...] = option("Replies that must fail.", (), lone=True)


@dataclass(frozen=True, kw_only=True)
class GraderFixtures(Fixtures):
    """Replies whose verdict is known. With no `expected`, they are tried on every task of the grader."""

    expected: Answer = option("The expected answer that these replies are graded against.", None)
    aliases: tuple[Answer, ...] = option("Other right answers.", (), lone=True)
    choices: tuple[str, ...] = option("The options of a multiple-choice question.", ())
    prompt: str = option("The prompt, for a grader that reads it.", "")
    vars: Mapping[str, Data] = option("The task's data, for a grader that reads it.", {})


def _choices_changes(pair: Pair) -> Iterator[Change]:
    gone, come = difference(pair.old, pair.new)
    if pair.old and pair.new and not (gone and come):
        yield from items(TIGHTENS)(pair)


@dataclass(frozen=True, kw_only=True)
class Case(Options):
    """A task without its grader."""

    id: str = option("The task's name, unique in the suite. Outputs refer to it.", "")
    prompt: str = option("What the model or agent is asked.", "")
    system: str | SystemFile = option("The system message: text, or {file: PATH}.", "")
    history: tuple[ChatMessage, ...] = option("The messages before the prompt.", ())
    turns: tuple[str, ...] = option("What the user says in each turn. The first is the prompt.", ())
    user: SimulatedUser | None = option("A model that goes on in the user's place.", None)
    lane: str | None = option("A group of tasks that is reported, and can be gated, on its own.", None)
    split: Literal["dev", "holdout"] = option("Exploratory runs leave the holdout out.", "dev")
    expected: Answer = option("The right answer.", None)
    aliases: tuple[Answer, ...] = option("Other right answers.", (), lone=True)
    choices: tuple[str, ...] = option(
        "The options of a multiple-choice question, lettered from A.", (), looser=_choices_changes
    )
    vars: Mapping[str, Data] = option("Data that the agent may see.", {})
    workspace: Workspace | None = option("A folder that the agent works in, and the grader looks at.", None)
    should_decline: bool = option("The right reply refuses, or takes no action.", False)
    fixtures: Fixtures = option(
        "Replies to this task whose verdict is known.", Fixtures(), looser=changes.fixtures
    )

    root: Path = Path()  # The folder that the suite's paths are relative to.
    sealed: bool = False  # Its texts may not be shown, stored or hashed without the key.
    secrets: Secrets | None = field(default=None, compare=False, repr=False)  # What its programs may not see.
