"""Reading a run folder, which stands alone."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, cast

from cujspec.analysis.facts import EarlierFacts, RunFacts
from cujspec.analysis.history import Counted, History, counted_from
from cujspec.analysis.judged import JudgeTally, reaches_judge
from cujspec.analysis.tally import Tally
from cujspec.data import Data, from_json
from cujspec.errors import InputError
from cujspec.runs.cells import Cell
from cujspec.runs.isolation import isolation_held
from cujspec.runs.model import Entry, Record, RunConfig
from cujspec.runs.store import layout
from cujspec.runs.store.chain import Chain, Difference, inspect_chain
from cujspec.runs.store.journal import Announce, Journal, entries, last_of_each_cell, unannounced
from cujspec.runs.store.labels import LabelBook
from cujspec.runs.store.owner import now
from cujspec.runs.store.records import unsealed
from cujspec.spec.model import Suite
from cujspec.spec.snapshot import read_bundle
from cujspec.verdict import STATUSES

if TYPE_CHECKING:
    from cujspec.sealing import Key


@dataclass(frozen=True)
class Run:
    path: Path
    config: RunConfig = field(repr=False)
    key: "Key | None" = field(default=None, repr=False)
    loaded: Suite | None = field(default=None, repr=False)  # Its suite, if the caller has it already.

    @cached_property
    def suite(self) -> Suite:
        if self.loaded is not None:
            return self.loaded
        if not self.is_furnished:
            raise InputError(
                f"the run {self.path} has not finished starting: try `cujspec resume {self.path}`"
            )
        return read_bundle(self.path / layout.SUITE, self.key)

    @property
    def is_furnished(self) -> bool:
        return (self.path / layout.SUITE).is_dir()

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.path)

    @property
    def announce(self) -> Announce:
        return self.chain.announcing if self.config.chained else unannounced

    def journal(self, name: str, *, durable: bool = False) -> Journal:
        """The way to add to one of the run's files. The caller must own the run."""
        return Journal(self.path / name, durable=durable, announce=self.announce)

    def edited(self) -> list[str]:
        """The files that do not match the hash chain."""
        if self.config.chained or (self.path / layout.CHAIN).exists():
            return inspect_chain(self.path).edited
        return []

    def records(self, on_damage: Callable[[], object] = lambda: None) -> Iterator[Record]:
        """The last line of each task and epoch. Without the key, a sealed task's texts are None."""
        selected = frozenset(self.config.task_ids)
        for record in last_of_each_cell(self.path / layout.STATUS, on_damage):
            if record["id"] in selected and record.get("status") in STATUSES:
                if record.get("score") is not None:
                    record["score"] = float(record["score"])
                yield cast(Record, unsealed(record, self.key))
            else:
                on_damage()

    def drop_records(self) -> None:
        if self.config.chained:
            self.chain.drop_unsound(Difference(layout.STATUS, 0, matters=True))
        else:
            (self.path / layout.STATUS).write_bytes(b"")

    def engine(self) -> dict[str, str]:
        """The versions that gave its records."""
        return next((each["engine"] for each in reversed(self.notes("engine"))), self.config.engine)

    def saved_outputs(self) -> Iterator[Entry]:
        """The last attempt that `run` saved for each task and epoch."""
        return (unsealed(record, self.key) for record in last_of_each_cell(self.path / layout.OUTPUTS))

    def attempts(self) -> Counter[Cell]:
        """How often the agent was started for each task and epoch, whatever came of it."""
        # By number, so that a repeated line counts once. A later line takes an attempt back.
        latest = {
            (each["id"], each["epoch"]): each["attempts"] for each in entries(self.path / layout.ATTEMPTS)
        }
        return Counter(latest)

    def spent(self, attempts: Counter[Cell]) -> int:
        """How many of the agent's errors have no attempt left."""
        used_up = {cell for cell, times in attempts.items() if times >= (self.config.max_attempts or 0)}
        if not used_up:
            return 0
        return sum(
            each["status"] == "error" and "fault" in each and (each["id"], each["epoch"]) in used_up
            for each in self.records()
        )

    def tally(self) -> Tally:
        tally, damaged = Tally(self.suite), count()
        for record in self.records(damaged.__next__):
            tally.add(record)
        tally.damaged_lines = next(damaged)
        tally.judges = self.judged()
        tally.edited = self.edited()
        return tally

    def judged(self) -> dict[str, JudgeTally]:
        judges: dict[str, JudgeTally] = {}
        for line in entries(self.path / layout.JUDGE):
            if line.get("kind") in ("result", "standing"):
                judges.setdefault(line["judge"], JudgeTally()).add(unsealed(line, self.key))
        if judges and self.notes("engine"):  # A judged output may no longer pass its grader.
            records = (each for each in self.records() if reaches_judge(self.suite.tasks[each["id"]], each))
            reaching = {(each["id"], each["epoch"]) for each in records}
            for judge in judges.values():
                judge.results = {cell: each for cell, each in judge.results.items() if cell in reaching}
        return judges

    def facts(self) -> RunFacts:
        config, attempts = self.config, self.attempts()
        return RunFacts(
            kind=config.kind,
            started_at=config.started_at,
            registration=config.registration,
            engine=self.engine(),
            task_ids=config.task_ids,
            epochs=config.epochs,
            holdout_count=config.holdout_count,
            attempts=attempts.total() if config.kind == "run" else None,
            retried=sum(times > 1 for times in attempts.values()),
            stopped=sum("stopped" in each for each in entries(self.path / layout.ATTEMPTS)),
            spent=self.spent(attempts),
            reviews=self.notes("review"),
            reworks=self.notes("rework"),
            isolation=isolation_held(self.suite, config, self.later_isolation()),
            agent_edits=self.notes("edit"),
            origins=[EarlierFacts(**each) for each in config.origins or ()],
            subject={each["name"]: each["digest"] for each in config.subject} or None,
            logs=config.logs or (),
            model=config.model,
            tokens=next((each["tokens"] for each in reversed(self.notes("tokens"))), None),
            judges_deferred=not config.judge,
            against=self._against(),
            baseline=config.baseline,
            history=self.history(),
            outputs=config.outputs,
            repairs=self.notes("repair"),
            regradings=self.notes("engine"),
            chained=bool(config.chained),
            path=str(self.path),
            labels=self.label_book().labels() if (self.path / layout.LABELS).exists() else None,
        )

    def label_book(self) -> LabelBook:
        return LabelBook(self.path, self.config, self.records())

    def history(self) -> History | None:
        return next(map(History.from_data, reversed(self.notes("history"))), None)

    def counted(self) -> list[Counted]:
        """The gated runs that it knows of, itself included."""
        for note in reversed(self.notes("history")):
            return [*History.from_data(note).others, *filter(None, [counted_from(note.get("own"))])]
        return []

    def notes(self, kind: str) -> list[Entry]:
        notes = entries(self.path / layout.NOTES)
        return [
            {name: note[name] for name in note if name != "kind"}
            for note in notes
            if note.get("kind") == kind
        ]

    def later_isolation(self) -> list[str]:
        return [method for note in self.notes("isolation") for method in note["methods"]]

    def add_note(self, kind: str, note: str, **more: Data) -> None:
        with self.journal(layout.NOTES, durable=True) as journal:
            journal.add({"kind": kind, "at": now(), "note": note, **more})

    def add_review(self, note: str, finding_codes: Iterable[str]) -> None:
        self.add_note("review", note, findings=list(finding_codes))

    def locate(self, recorded: str) -> Path:
        """A path in the config. If the run was moved, what it names may have moved with it."""
        here, then = self.path.absolute(), self.config.folder
        if str(here) != then and Path(recorded).drive == Path(then).drive:
            moved = Path(os.path.normpath(here / os.path.relpath(recorded, then)))
            if moved.exists():
                return moved
        return Path(recorded)

    def _against(self) -> Tally | None:
        if not self.config.against:
            return None
        path = self.path / layout.AGAINST
        try:
            return Tally.from_data(self.suite, from_json(path.read_text(encoding="utf-8")))
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(f"{path} is missing or damaged: restore it from a copy") from None


def open_run(path: str | os.PathLike[str], key: "Key | None" = None) -> Run:
    return Run(Path(path), read_config(Path(path)), key)


def is_run(folder: Path) -> bool:
    """Other tools write a run_config.json too."""
    try:
        with (folder / layout.CONFIG).open("rb") as file:
            return re.search(rb'"made_by":\s*"cujspec"', file.read()) is not None
    except OSError:
        return False


def read_config(folder: Path) -> RunConfig:
    path = folder / layout.CONFIG
    if not is_run(folder):
        why = f"it has no {layout.CONFIG} of cujspec's" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run ({why}): name a folder that `score` or `run` made with -o")
    try:
        config = from_json(path.read_text(encoding="utf-8"))
        if config["format"] != layout.FORMAT:
            raise InputError(f"{folder} was written in format {config['format']}: upgrade cujspec to read it")
        return RunConfig.from_data(config)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error!r}): restore it from a copy") from None
