"""Results as a labeller sees them, with no verdict, and the sheets that carry them."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cujspec.data import Data, as_text, to_json
from cujspec.errors import InputError
from cujspec.graders.output.source import printed
from cujspec.graders.output.transcript import own_words, read_transcript
from cujspec.judge.exhibits import output_exhibit, task_exhibit
from cujspec.report.rows import plain
from cujspec.report.spreadsheet import inert
from cujspec.spec.model import Task
from cujspec.wording import shorten

_CELL_WIDTH = 32_000  # Excel spills a longer text into the next rows.


class Item(NamedTuple):
    """One result to label."""

    draw: str  # How it was drawn, and a mark that ties it to its run.
    id: str
    epoch: int
    prompt: str
    expected: str
    output: str


def item_of(draw: str, task: Task, record: Mapping[str, Data]) -> Item:
    exhibit = task_exhibit(task)
    expected = "\n".join(filter(None, _expected(task, exhibit["expected"])))
    return Item(draw, task.id, record["epoch"], exhibit["prompt"], expected, _output(task, record))


def _expected(task: Task, whole: str) -> Iterator[str]:
    if task.should_decline:
        yield "(a refusal, or no action)"
    yield whole
    yield from (f"or: {as_text(alias)}" for alias in task.aliases)
    for part in task.grader.walk() if task.grader else ():
        if part is not task.grader and part.expected is not None:
            yield f"{part.name or part.type}: {as_text(part.expected)}"


def _output(task: Task, record: Mapping[str, Data]) -> str:
    if error := record.get("error"):
        return f"(no finished reply: {error})"
    exhibit = output_exhibit(task, record.get("output"))
    output = printed(record.get("output"), task)
    transcript = read_transcript(output) if own_words(output) is output else None
    lines = [exhibit["transcript"]]
    if transcript and not (transcript.unread_text or transcript.unread_calls):
        lines = []
        for message in transcript.messages:
            # Further lines are indented, so that no text can pose as another speaker's.
            lines.append(message.text and f"{message.role}: " + message.text.replace("\n", "\n  "))
            for call in message.calls:
                lines.append(f"call: {call.name} {as_text(call.arguments)}".replace("\n", "\n  "))
                lines.append("" if call.result is None else f"result: {call.result}".replace("\n", "\n  "))
    return "\n".join(filter(None, (*lines, exhibit["diff"])))


def check_new_sheet(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"a sheet cannot be written to {path}: end its name in .csv or .jsonl")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's labels: choose another name, or remove it")


def write_sheet(path: Path, items: Sequence[Item]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".jsonl":
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.writelines(to_json(item._asdict() | {"label": ""}) + "\n" for item in items)
        return
    rows = [[inert(shorten(plain(cell), _CELL_WIDTH)) for cell in (*item, "")] for item in items]
    # Without the byte order mark, Excel misreads any text that is not ASCII.
    encoding = "utf-8" if all(cell.isascii() for row in rows for cell in row) else "utf-8-sig"
    with path.open("x", encoding=encoding, newline="") as file:
        csv.writer(file, lineterminator="\n").writerow([*Item._fields, "label"])
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
