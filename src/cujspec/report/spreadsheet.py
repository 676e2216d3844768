"""The results as CSV, one row for each task and epoch."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from cujspec.analysis.summary import Summary
from cujspec.graders.parts import part_status
from cujspec.report.phrases import labelled_lines
from cujspec.report.rows import Row, expected_of, plain
from cujspec.runs.readers.table import REPORT_COLUMNS

_COLUMNS = (*REPORT_COLUMNS, "basis")
_FORMULA = re.compile(r"[\s\ufeff]*+[-=+@＝＋－＠]|[\t\n]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]++(?:\.[0-9]++)?")
_CHUNK = 1 << 16


def csv_report(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    buffer = io.StringIO()
    of_judges = [plain(f"judge.{name}{part}") for name in summary.judges for part in ("", ".explanation")]
    history = summary.facts.history
    of_the_run = {"history": str(history)} if history and history.others else {}
    of_the_run |= {name.replace(" ", "_"): text for name, text in labelled_lines(summary)}
    tags = ["tags"] if any(task.tags for task in summary.suite.tasks.values()) else []
    of_parts = [plain(f"part.{name}") for name in summary.parts]
    header = [*_COLUMNS, *of_judges, *of_the_run, *tags, *summary.usage, *of_parts]
    csv.writer(buffer, lineterminator="\n").writerow(header)
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL, lineterminator="\n")
    for task, record in rows:
        values = {
            **record,
            "id": task.id,
            "lane": task.lane,
            "split": task.split,
            "expected": expected_of(task),
        }
        cells = [values.get(column) for column in _COLUMNS]
        for judge in summary.judges.values():
            cells += judge.listed.get((task.id, record["epoch"]), ("", ""))
        cells += of_the_run.values()
        cells += [", ".join(task.tags)] if tags else []
        cells += map(record.get, summary.usage)
        status, parts = record["status"], record.get("parts")
        statuses = {name: part_status(name, place, status, parts) for name, place in task.parts.items()}
        cells += map(statuses.get, summary.parts)
        writer.writerow([inert(plain(cell)) for cell in cells])
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def inert(cell: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is text."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell
