"""`label`: measure the grader against a person's reading of a run's outputs."""

import getpass
from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from cujspec.analysis.summary import Summary, edited_text, summarize
from cujspec.api.report import open_with_facts
from cujspec.api.seal import kept_from_git
from cujspec.data import Data, as_text
from cujspec.errors import CujspecError, InputError
from cujspec.report.sheet import Item, check_new_sheet, item_of, write_sheet
from cujspec.runs.cells import Cell
from cujspec.runs.model import Entry, Record
from cujspec.runs.options import Notify, silent
from cujspec.runs.store.labels import Label, Way
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.hashing import digest
from cujspec.tables import read_rows
from cujspec.tables.model import Row, TableError
from cujspec.wording import count, quote

_DEFAULT_SIZE = 50
_BLIND: tuple[Way, ...] = ("sample", "reader")
_SPELLINGS: dict[str, Label] = {
    **dict.fromkeys(("good", "g", "correct", "right", "pass", "yes", "y", "true", "1", "1.0"), "good"),
    **dict.fromkeys(("bad", "b", "incorrect", "wrong", "fail", "no", "n", "false", "0", "0.0"), "bad"),
    **dict.fromkeys(("skip", "s", "?"), "skip"),
}


class Disagreement(NamedTuple):
    id: str
    epoch: int
    label: Label  # The person's. The grader says the opposite.


def label(
    run: str | PathLike[str],
    n: int | None = None,
    *,
    seed: int | None = None,
    by: str | None = None,
    key_file: str | PathLike[str] | None = None,
    notify: Notify = silent,
) -> "Labelling":
    """Open a run for labelling. `n` and `seed` default to those of its sample, or else to 50 and 0."""
    return Labelling(Path(run), n, seed, by or _user(), key_file, notify)


class Labelling:
    """The labelling of one run. Every label is on the disk when the call that gives it returns."""

    def __init__(
        self,
        path: Path,
        size: int | None,
        seed: int | None,
        by: str,
        key_file: str | PathLike[str] | None,
        notify: Notify,
    ) -> None:
        if size is not None and size < 1:
            raise InputError("-n must be at least 1")
        self._run = run = open_with_facts(path, key_file)[0]
        if edited := run.edited():
            raise CujspecError(edited_text(edited))
        self.sealed = any(run.suite.tasks[task_id].sealed for task_id in run.config.task_ids)
        if self.sealed and run.key is None:
            raise InputError(f"{path} has sealed tasks, and a sample must be of the whole run: {NEEDS_KEY}")
        self._book, self._by, self._notify = run.label_book(), by, notify
        if not self._book.population:
            raise CujspecError(f"no result of {path} has a grader's verdict, so there is nothing to label")
        samples = self._book.samples()
        self._seed: int = samples[0]["seed"] if samples else seed or 0
        if seed not in (None, self._seed):
            raise CujspecError(
                f"the sample of {path} was drawn with seed {self._seed}, and a second could be picked for its "
                "result: leave out --seed, and give a larger -n for more"
            )
        size = size or max((each["size"] for each in samples), default=_DEFAULT_SIZE)
        self._size = min(size, len(self._book.population))
        self._disputed: list[Cell] = []
        self._settle()

    def ask_reader(self, role: str, results: int = 500) -> int:
        """Have a role's models read this many results, and put those that they dispute first. Says how many."""
        from cujspec.runs.judging.reader import second_reading

        drawn = {each.cell: each.kind for each in self._book.population.draw(results, self._seed)}
        items = self._items(dict.fromkeys(drawn, "reader"))
        exhibits = [
            ((it.id, it.epoch), {"prompt": it.prompt, "expected": it.expected, "output": it.output})
            for it in items
        ]
        said: dict[Cell, Label] = {
            cell: "good" if good else "bad"
            for cell, good in second_reading(self._run, role, exhibits, self._notify)
        }
        before, by = self._book.said("reader", by_model=True), f"model:{role}"
        self._book.add(
            _line(cell, given, by, "reader") | {"model": True}
            for cell, given in said.items()
            if not {"label": given, "by": by}.items() <= before.get(cell, {}).items()
        )
        self._disputed = [
            cell for cell, kind in drawn.items() if said.get(cell) == ("bad" if kind.accepted else "good")
        ]
        return len(self._disputed)

    def pending(self) -> list[Item]:
        """What is left to label: at most `n` that the reader disputes, then the sample, then what was skipped."""
        if all(each["size"] != self._size for each in self._book.samples()):
            self._book.add_sample(self._seed, self._size)
        said = self._book.said(*_BLIND)
        disputed = [cell for cell in self._disputed if cell not in said][: self._size]
        ways: dict[Cell, Way] = dict.fromkeys(disputed, "reader")
        sample = [each.cell for each in self._book.population.draw(self._size, self._seed)]
        for cell in sorted(sample, key=said.__contains__):
            if cell not in said or said[cell]["label"] == "skip":
                ways.setdefault(cell, "sample")
        return self._items(ways)

    def give(self, item: Item, label: Label) -> None:
        """Label one of `pending()` as good or bad, or skip it.

        A second label replaces the first in the estimate only until `summary` or `disagreements` is called.
        """
        cell = item.id, item.epoch
        way = self._way(item.draw, cell)
        if label not in _SPELLINGS.values() or way is None:
            raise InputError("give `good`, `bad` or `skip` to an item of this run's `pending()`")
        self._add([_line(cell, label, self._by, way)])

    def export_sheet(self, sheet: str | PathLike[str], *, show_holdout: bool = False) -> int:
        """Write `pending()` to a new CSV or JSONL file, and say how many rows it has."""
        check_new_sheet(Path(sheet))
        if self.sealed and not show_holdout:
            raise InputError(
                "a sheet would hold sealed tasks in the clear: label them at the terminal, or add --show-holdout"
            )
        if not (items := self.pending()):
            raise CujspecError(f"all {self._size:,} of the sample are labelled: give a larger -n for more")
        write_sheet(Path(sheet), items)
        if not self._disputed:
            self._book.add_sample(self._seed, self._size, sheet=_digest((it.id, it.epoch) for it in items))
        if sealed := sum(self._run.suite.tasks[each.id].sealed for each in items):
            Path(sheet).chmod(0o600)
            for warning in kept_from_git(Path(sheet), count(sealed, "sealed result")):
                self._notify(warning)
            self._notify(f"an agent can read the sealed tasks in {sheet}: remove it before the next run")
        return len(items)

    def import_sheet(self, sheet: str | PathLike[str]) -> int:
        """Add a sheet's labels, or none if any row is at fault. Says how many it has."""
        path = Path(sheet)
        rows = list(read_rows(path, ("id", "epoch", "label", "draw", "by", "note")))
        rows = [
            row for row in rows if row.cells.get("model") is not True
        ]  # As in another run's labels.jsonl.
        if not any("label" in row.cells for row in rows):
            raise InputError(f"{path} has no row with a `label` column: make the sheet with --export")
        size = max((each["size"] for each in self._book.samples()), default=0)
        marks = {
            self._mark("sample", it.cell): it.cell for it in self._book.population.draw(size, self._seed)
        }
        epochs: dict[str, list[int]] = {}
        for task_id, epoch in self._book.population:
            epochs.setdefault(task_id, []).append(epoch)
        cells = [_cell_of(row, epochs, marks) for row in rows]
        # A sheet with just the rows of an export has not been picked from, even if it lost the `draw` column.
        whole = _digest(filter(None, cells)) in [each.get("sheet") for each in self._book.samples()]
        lines: dict[tuple[Cell, str], Entry] = {}
        for row, cell in zip(rows, cells, strict=True):
            if line := self._line_of(row, cell, "sample" if whole else "hand"):
                key = (line["id"], line["epoch"]), line["by"]
                if key in lines and lines[key]["label"] != line["label"] and "at" not in row.cells:
                    raise TableError(row.at, "an earlier row gives this result another label", "remove one")
                lines[key] = line
        if not lines:
            raise InputError(f"{path} has no label: write good or bad in its `label` column, and save it")
        self._settle()
        self._add(lines.values())
        self._settle()
        return len(lines)

    def disagreements(self) -> list[Disagreement]:
        """Where a person's label and the grader's verdict differ, however the result was drawn."""
        self._settle()
        said = self._book.said("sample", "reader", "hand")
        return [
            Disagreement(*cell, said[cell]["label"])
            for cell, record in self._records(said).items()
            if (record["status"], said[cell]["label"]) in (("correct", "bad"), ("incorrect", "good"))
        ]

    def summary(self) -> Summary:
        """The run's summary, whose `labelled` has the estimate."""
        self._settle()
        return summarize(self._run.suite, self._run.facts(), self._run.tally())

    def _settle(self) -> None:
        """The labels so far can no longer be undone, since their verdicts may now have been seen."""
        said = self._book.said(*_BLIND)
        self._first = {cell: line["label"] for cell, line in said.items() if line["label"] != "skip"}

    def _add(self, lines: Collection[Entry]) -> None:
        """A change to a settled label is stored as picked by hand, and so stays out of the estimate."""
        for line in lines:
            if self._first.get((line["id"], line["epoch"])) not in (None, line["label"]):
                line["drawn"] = "hand"
        self._book.add(lines)

    def _line_of(self, row: Row, cell: Cell | None, unmarked: Way) -> Entry | None:
        if not (typed := _text(row, "label")):
            return None
        if typed.lower() not in _SPELLINGS:
            raise TableError(
                row.at, f"{quote(typed, 40)} is no label", "write good or bad, or leave it empty"
            )
        if cell is None:
            task, epoch = (quote(_text(row, column), 60) for column in ("id", "epoch"))
            message = f"the run has no verdict on the task {task} with the epoch {epoch}"
            raise TableError(row.at, message, "check `id` and `epoch`, and that the sheet is of this run")
        way = self._way(_text(row, "draw"), cell) if _text(row, "draw") else unmarked
        if way is None:
            message = "this row was not exported from this run with this `id` and `epoch`"
            raise TableError(row.at, message, "import it into the run whose outputs it shows")
        line = _line(cell, _SPELLINGS[typed.lower()], _text(row, "by") or self._by, way)
        if (note := _text(row, "note")) and not self._run.suite.tasks[cell[0]].sealed:
            line["note"] = note
        return line

    def _mark(self, way: Way, cell: Cell) -> str:
        return f"{way}-{digest([self._book.run, way, cell])[:10]}"

    def _way(self, mark: str, cell: Cell) -> Way | None:
        return next((way for way in _BLIND if self._mark(way, cell) == mark.lower()), None)

    def _records(self, cells: Collection[Cell]) -> dict[Cell, Record]:
        return {cell: each for each in self._run.records() if (cell := (each["id"], each["epoch"])) in cells}

    def _items(self, ways: Mapping[Cell, Way]) -> list[Item]:
        records, tasks = self._records(ways), self._run.suite.tasks
        return [item_of(self._mark(way, cell), tasks[cell[0]], records[cell]) for cell, way in ways.items()]


def _cell_of(row: Row, epochs: Mapping[str, list[int]], marks: Mapping[str, Cell]) -> Cell | None:
    task_id, epoch = _text(row, "id"), _text(row, "epoch").removesuffix(".0")
    if task_id not in epochs:
        task_id = task_id.removeprefix("'")  # It guarded an id that looks like a formula.
    marked = marks.get(_text(row, "draw").lower())
    # A spreadsheet makes 7 of the id 007, and a date of mar-1.
    if marked and (task_id not in epochs or marked[0][:1].isdigit()):
        task_id = marked[0]
    if marked and not epoch:
        epoch = str(marked[1])
    known = epochs.get(task_id, [])
    if not epoch and len(known) == 1:
        return task_id, known[0]
    return next(((task_id, each) for each in known if str(each) == epoch), None)


def _text(row: Row, column: str) -> str:
    return as_text(row.cells.get(column)).strip()


def _line(cell: Cell, given: Label, by: str, way: Way) -> dict[str, Data]:
    return {"id": cell[0], "epoch": cell[1], "label": given, "by": by, "drawn": way}


def _digest(cells: Iterable[Cell]) -> str:
    return digest(sorted(cells))


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # A container's user may have no name.
        return "unknown"
