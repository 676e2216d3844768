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
from cujspec.report.page.parts import expected_text, parts_of, rule_text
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
    expected = "\n".join(filter(None, _expected(task)))
    return Item(draw, task.id, record["epoch"], _prompt(task), expected, _output(task, record))


def _prompt(task: Task) -> str:
    if not task.setting:
        return task.full_prompt
    asked = [*task.preamble, *({"role": "user", "content": text} for text in task.script if text)]
    return "\n".join(_spoken(each["role"], as_text(each["content"] or each)) for each in asked)


def _spoken(speaker: str, text: str) -> str:
    """Further lines are indented, so that no text can pose as another speaker's."""
    return f"{speaker}: {text}".replace("\n", "\n  ")


def _expected(task: Task) -> Iterator[str]:
    if task.should_decline:
        yield "(a refusal, or no action)"
    yield task_exhibit(task)["expected"]
    yield from (f"or: {as_text(alias)}" for alias in task.aliases)
    for part in parts_of(task.grader, task) if task.grader else ():
        # "No calls" means little without `only`, and some graders have nothing but their options.
        if part.name or task.reference is None:
            rule = f"({rule_text(part.grader)})".replace("\n", ", ")
            yield _spoken(part.name or "rule", f"{expected_text(part)} {rule}".lstrip())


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
            lines.append(message.text and _spoken(message.role, message.text))
            for call in message.calls:
                lines.append(_spoken("call", f"{call.name} {as_text(call.arguments)}"))
                lines.append("" if call.result is None else _spoken("result", call.result))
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
