import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cujspec.cli.common import PATH, format_option, key_file_option, note, show, show_json
from cujspec.errors import InputError
from cujspec.wording import count, printable, shorten

if TYPE_CHECKING:
    from collections.abc import Generator

    from cujspec.api.label import Labelling
    from cujspec.report.sheet import Item
    from cujspec.runs.store.labels import Label

_KEYS: "dict[str, Label]" = {"g": "good", "y": "good", "b": "bad", "n": "bad", "s": "skip"}
_ASK = "Is the reply right?  [g]ood  [b]ad  [s]kip  [u]ndo  [m]ore text  [q]uit"
_DIFFERENCE = {"good": "good, but rejected", "bad": "bad, but accepted"}
_WIDTH = 3000
_LISTED = 20


@click.command("label")
@click.argument("run", type=PATH)
@click.option("-n", "size", type=int, help="The size of the sample. Default: as before, or 50.")
@click.option("--seed", type=int, help="The sample's seed. Default: 0.")
@click.option("--export", type=PATH, metavar="SHEET", help="Write what is left to label to a .csv or .jsonl.")
@click.option("--import", "sheet", type=PATH, metavar="SHEET", help="Add the labels in a sheet.")
@click.option("--reader", metavar="ROLE", help="Put first the results that this role's models dispute.")
@click.option(
    "--read",
    type=click.IntRange(1),
    default=500,
    show_default=True,
    help="How many results the reader reads.",
)
@click.option("--by", metavar="NAME", help="Who gives the labels. Default: your user name.")
@click.option("--show-holdout", is_flag=True, help="Let sealed tasks go into a sheet or a pipe.")
@key_file_option
@format_option()
def command(
    run: Path,
    size: int | None,
    seed: int | None,
    export: Path | None,
    sheet: Path | None,
    reader: str | None,
    read: int,
    by: str | None,
    show_holdout: bool,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Label a sample of RUN's outputs without seeing their verdicts, to measure how often the grader errs."""
    from cujspec.api.label import label

    if sheet and (export or reader):
        raise InputError("--import goes with neither --export nor --reader: give one command after the other")
    labelling = label(run, size, seed=seed, by=by, key_file=key_file, notify=note)
    if labelling.sealed and not (show_holdout or export or sheet or sys.stderr.isatty()):
        raise InputError("sealed tasks are shown only at a terminal: label them there, or add --show-holdout")
    if reader:
        note(f"the reader disputes {count(labelling.ask_reader(reader, read), 'verdict')}")
    if export:
        rows = labelling.export_sheet(export, show_holdout=show_holdout)
        if output_format == "json":
            show_json({"sheet": str(export), "rows": rows})
        else:
            then = shlex.join(["cujspec", "label", str(run), "--import", str(export)])
            show(f"Wrote {count(rows, 'result')} to {export}. Write good or bad under `label`, then: {then}")
        return
    if sheet:
        note(f"Imported {count(labelling.import_sheet(sheet), 'label')}.")
    elif items := labelling.pending():
        _ask(labelling, items)
    else:
        note("The whole sample is labelled: give a larger -n for more.")
    if output_format == "json":
        labelled = labelling.summary().labelled
        differing = [each._asdict() for each in labelling.disagreements()]
        show_json({"labelled": labelled and labelled.as_data(), "disagreements": differing})
    else:
        show(_outcome(labelling, run))


def _ask(labelling: "Labelling", items: "Sequence[Item]") -> None:
    place, width = 0, _WIDTH
    with closing(_keys()) as keys:
        next(keys)
        while place < len(items):
            note("\n".join(_screen(items[place], f"{place + 1:,} of {len(items):,}", width)))
            key = next((key for key in keys if key in (*_KEYS, *"umq")), "q")
            if key == "q":
                note("Stopped. The labels so far are saved, and the same command goes on from here.")
                return
            width = sys.maxsize if key == "m" else _WIDTH
            if key == "u":
                place = max(0, place - 1)
            elif key in _KEYS:
                labelling.give(items[place], _KEYS[key])
                note(_KEYS[key])
                place += 1


def _screen(item: "Item", progress: str, width: int) -> Iterator[str]:
    from cujspec.report.phrases import one_line

    columns = max(20, shutil.get_terminal_size().columns - 3)
    yield f"\n── {progress}: {one_line(item.id)}, epoch {item.epoch}"
    for title, text in (
        ("Task", item.prompt),
        ("Expected", item.expected),
        ("Reply", item.output or "(empty)"),
    ):
        if text:
            yield title + f" (shortened from {len(text):,} characters)" * (len(text) > width)
            # Behind a bar, no line of a reply can pose as one of ours.
            for line in printable(shorten(text, width).replace("\r\n", "\n")).split("\n"):
                yield from (f"│ {piece}" for piece in textwrap.wrap(line, columns) or [""])
    yield _ASK


def _keys() -> "Generator[str, None, None]":
    """An empty key once it is ready, and then each key as it is pressed, or each character of a pipe."""
    if not sys.stdin.isatty():
        yield ""
        # Whole words are read by their first letter, so that "bad" is one key.
        yield from (key for line in sys.stdin for key in _piped(line))
    elif sys.platform == "win32":
        yield ""
        while True:
            yield click.getchar().lower()
    else:
        import termios
        import tty

        # For the whole session, since `click.getchar` drops a key that is pressed between two calls.
        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield ""
            while (typed := os.read(sys.stdin.fileno(), 1024)) not in (b"", b"\x04"):
                if b"\x1b" not in typed:  # The down arrow sends ESC [ B.
                    yield from typed.decode("ascii", "ignore").lower()
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _piped(line: str) -> Iterator[str]:
    for word in line.lower().split():
        if word in ("good", "bad", "skip", "undo", "quit", "yes", "no"):
            yield word[0]
        elif set(word) <= {*_KEYS, *"umq"}:
            yield from word
        else:
            raise InputError("the input holds something other than keys: for a sheet, use --import")


def _outcome(labelling: "Labelling", run: Path) -> str:
    from cujspec.report.phrases import and_more, labelled_lines, one_line
    from cujspec.report.text import joined, table, titled

    differing = labelling.disagreements()
    rows = [
        (one_line(each.id), f"epoch {each.epoch}", _DIFFERENCE[each.label]) for each in differing[:_LISTED]
    ]
    steps = []
    for each in differing[:1]:
        result = [str(run), each.id, *(["--epoch", str(each.epoch)] if each.epoch > 1 else [])]
        steps = [
            ("to see why:", shlex.join(["cujspec", "grade", "--run", *result])),
            ("to make it a fixture:", shlex.join(["cujspec", "keep", *result, f"--{each.label}"])),
        ]
    listed = table(rows) + and_more("  and {:,} more: see --format json", differing, _LISTED)
    figures = table(labelled_lines(labelling.summary())) or ["Nothing is labelled yet."]
    return joined((figures, titled("Where the grader and the labels differ", listed), table(steps)))
