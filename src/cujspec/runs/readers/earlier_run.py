"""The outputs that a run folder keeps, to be graded again under another spec."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cujspec.analysis.facts import EarlierFacts
from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.lock.file import Head
from cujspec.runs.cells import CellSet
from cujspec.runs.picking import why_barred
from cujspec.runs.readers.source import Source, StoredRow
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run, is_run, open_run
from cujspec.runs.store.journal import last_of_each_cell
from cujspec.runs.store.owner import owner_of
from cujspec.runs.store.records import saved_output, unsealed
from cujspec.runs.usage import usage_in
from cujspec.spec.hashing import digest
from cujspec.spec.model import Suite, Task
from cujspec.wording import listing

# Members of a row that holds a sealed task's output: the intake keeps it from any open task.
SEALED = {"sealed": True}


def open_earlier_run(path: Path, columns: Mapping[str, str], suite: Suite) -> Source | None:
    # The run's own files hold repeated, cut-off and encrypted lines, so they are read only as a run.
    folder = path.parent if path.name in (layout.OUTPUTS, layout.STATUS) else path
    if not is_run(folder):
        return None
    run = open_run(folder, suite.key)
    if (owner := owner_of(folder)) and owner.live:
        raise CujspecError(f"the run {folder} is still being written by {owner}: wait for it to end")
    if columns:
        raise InputError(f"{folder} is a run, whose columns have their usual names: leave out --map")
    old = run.suite
    changed = {
        task_id: suite.tasks[task_id].sealed
        for task_id in asked_otherwise(old, suite, run.config.task_ids)
        if suite.tasks[task_id].sealed or not old.tasks[task_id].sealed  # The intake refuses the rest.
    }
    return EarlierRun(run, changed)


@dataclass(frozen=True)
class EarlierRun:
    run: Run
    changed: Mapping[str, bool]  # The tasks that now ask something else, and whether each is sealed.
    folder: None = None

    @property
    def files(self) -> Sequence[Path]:
        return [file for name in (layout.OUTPUTS, layout.STATUS) if (file := self.run.path / name).exists()]

    @property
    def answered(self) -> set[str]:
        """The tasks that it was asked as they now stand."""
        return set(self.run.config.task_ids) - set(self.changed)

    def place(self, line: int) -> str:
        return str(self.run.path)

    def rows(self) -> Iterator[StoredRow]:
        seen = CellSet()
        for file in self.files:
            for number, record in enumerate(last_of_each_cell(file), 1):
                if record["id"] not in self.changed and seen.add(record["id"], record["epoch"]):
                    task_id, epoch, output, failure, more = saved_output(unsealed(record, self.run.key))
                    if "sealed" in record:
                        more = SEALED | usage_in(more or {})
                    yield number, task_id, epoch, output, failure, more
        if self.changed and not seen:
            names = listing(
                dict.fromkeys("(sealed)" if hide else id_ for id_, hide in self.changed.items()), 6
            )
            raise InputError(
                f"{self.run.path} has no output that answers this spec, since the prompt, `vars` or workspace "
                f"of each task has changed ({names}): put them back, or run the tasks again"
            )

    def origins(self, task_ids: Collection[str], head: Head | None) -> list[EarlierFacts]:
        """Its own origins, and then itself, as seen from under the lock with this head."""
        facts = self.run.facts()
        changed = [task_id for task_id in task_ids if task_id in self.changed]
        own = EarlierFacts(
            run=self.run.path.resolve().name,
            started_at=self.run.config.started_at,
            registration=facts.registration["kind"],
            hash=self.run.config.hash,
            barred=why_barred(self.run, head),
            stopped=facts.stopped,
            attempts=facts.attempts,
            retried=facts.retried,
            reworks=facts.reworks,
            agent_edits=facts.agent_edits,
            subject=facts.subject,
            model=facts.model,
            changed=len(changed),
            changed_ids=[task_id for task_id in changed if not self.changed[task_id]],
        )
        return [*facts.origins, own]


def asked_otherwise(old: Suite, new: Suite, task_ids: Iterable[str]) -> list[str]:
    """Those of the old suite's tasks whose messages, `vars` or workspace the new one has changed."""
    return [
        task_id
        for task_id in task_ids
        if task_id in new.tasks
        and old.task_hashes[task_id] != new.task_hashes[task_id]
        and _question(old.tasks[task_id]) != _question(new.tasks[task_id])
    ]


def _question(task: Task) -> Data:
    script = [text.replace("\r\n", "\n") for text in task.script]
    return script, task.preamble, task.user, task.vars and digest(task.vars), _workspace(task)


def _workspace(task: Task) -> Data:
    """What the agent finds in it, wherever it is kept. A task's files include its grader's."""
    if task.workspace is None:
        return None
    prefix = f"{posixpath.normpath(task.workspace.path)}/".removeprefix("./")
    inside = {name[len(prefix) :]: known for name, known in task.files.items() if name.startswith(prefix)}
    return {name: inside[name] for name in inside if not name.startswith("../")}, task.workspace.setup
