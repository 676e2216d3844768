"""Faults in a spec, each with its place, a stable code and the mend."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from cujspec.data import Data
from cujspec.wording import count, listing, printable

Severity: TypeAlias = Literal["error", "warning"]

PAIR = "between"  # The label of a detail that names two tasks. A shared fault shows it for each.

_MOST_LISTED = 25
_PIECE = 1 << 20
_SOURCE_WIDTH = 110


class Location(NamedTuple):
    file: str
    line: int = 1
    column: int = 1
    row: int | None = None  # In a dataset, the row's number, from 1.

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" + (f" (row {self.row})" if self.row else "")


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    mend: str = ""
    at: Location | None = None
    severity: Severity = "error"
    task: str | None = None
    probe: str | None = None
    details: tuple[tuple[str, str], ...] = ()  # Labelled lines: the input, what was extracted.
    cause: Location | None = None  # The spec line behind a fault that shows in a dataset row.

    @property
    def file(self) -> str | None:
        return self.at.file if self.at else None

    @property
    def line(self) -> int | None:
        return self.at.line if self.at else None

    @property
    def column(self) -> int | None:
        return self.at.column if self.at else None

    def as_data(self) -> Data:
        keys = ("code", "severity", "message", "file", "line", "column", "task", "probe", "mend")
        row = self.at.row if self.at else None
        return {key: getattr(self, key) for key in keys} | {"row": row, "details": dict(self.details)}


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def render(diagnostics: Iterable[Diagnostic]) -> str:
    """The diagnostics as text. One fault that many tasks share is one entry with a count."""
    groups: dict[object, list[Diagnostic]] = {}
    earlier: Counter[object] = Counter()
    for each in diagnostics:
        fault = (each.code, each.severity, each.probe, each.cause or each.at)
        earlier[fault, each.task] += 1  # A task's second fault of a kind is another fault.
        shared = (fault, earlier[fault, each.task])
        groups.setdefault(each if each.task is None else shared, []).append(each)
    return "\n\n".join(_entry(group) for group in groups.values())


def _entry(group: list[Diagnostic]) -> str:
    first = group[0]
    place = f"{first.at}: " if first.at else ""
    lines = [f"{place}{first.severity}: {first.message} [{first.code}]", *_excerpt(first.at)]
    if first.cause and first.at and first.cause[:2] != first.at[:2]:
        lines += [f"  from {first.cause}", *_excerpt(first.cause)]
    tasks = list(dict.fromkeys(each.task for each in group if each.task is not None))
    notes = [
        *first.details,
        *(note for each in group[1:_MOST_LISTED] for note in each.details if note[0] == PAIR),
    ]
    if len(tasks) > 1:
        notes.append(
            (
                "affects",
                f"{count(len(tasks), 'task')}: {listing(tasks, _MOST_LISTED if len(tasks) <= _MOST_LISTED else 5)}",
            )
        )
    elif tasks:
        notes.insert(0, ("task", tasks[0]))
    if first.mend:
        notes.append(("mend", first.mend))
    lines += [f"  {label}: {text}" for label, text in notes]
    return printable("\n".join(lines))


def _excerpt(at: Location | None) -> list[str]:
    if at is None or at.file.lower().endswith((".gz", ".parquet")) or not Path(at.file).is_file():
        return []
    with Path(at.file).open(encoding="utf-8-sig", errors="replace") as lines:
        # In pieces, since the fault may be that a line is too long to hold.
        pieces, line = iter(lambda: lines.readline(_PIECE), ""), 1
        while line < at.line and (piece := next(pieces, "")):
            line += piece.endswith("\n")
        source = next(pieces, "").rstrip().replace("\t", " ")
    if not source or at.column > _PIECE:
        return []
    start = max(0, at.column - 1 - _SOURCE_WIDTH // 2) if len(source) > _SOURCE_WIDTH else 0
    cut = "…" if len(source) > start + _SOURCE_WIDTH else ""
    gutter = str(at.line).rjust(5)
    return [
        f"{gutter} | {source[start : start + _SOURCE_WIDTH]}{cut}",
        f"{' ' * len(gutter)} | {' ' * (at.column - 1 - start)}^",
    ]
