"""`report`: a run's results, from its folder alone."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TextIO

from cujspec.analysis.summary import RunFacts, Summary, summarize
from cujspec.data import to_json
from cujspec.errors import InputError
from cujspec.report.rows import rows_of
from cujspec.report.text import summary_text
from cujspec.runs.options import Notify, silent
from cujspec.runs.readers.table import REPORT_COLUMNS
from cujspec.runs.store import layout, owner
from cujspec.runs.store.folder import Run, open_run
from cujspec.sealing import find_key
from cujspec.wording import listing, suggest

# The formats that list results, each imported when it is asked for.
_LISTING = {
    "markdown": "markdown:markdown_report",
    "junit": "junit:junit_report",
    "html": "page:html_report",
    "csv": "spreadsheet:csv_report",
}
FORMATS = ("text", "json", *_LISTING)
_SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".md": "markdown",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
}
# How a report in each format begins. `report -o` replaces no other file.
_VERDICT = "(?:passed|failed|inconclusive|ungated)"
_OPENINGS = (
    r".*: [\d,]+ tasks?(?: × [\d,]+ epochs)?\n\n  accuracy ",
    rf'\{{"verdict": "{_VERDICT}", "why": ',
    rf"## .*: {_VERDICT}\n\n[\d,]+ task",
    r'<\?xml .*\n<testsuites name="(.*)">\n<testsuite name="\1 gates"',
    r'\s*<!doctype html>\n(?:.*\n){3}<meta name="generator" content="cujspec">',
    ",".join(REPORT_COLUMNS),
)


def summarize_run(
    run: str | PathLike[str], *, key_file: str | PathLike[str] | None = None, show_holdout: bool = False
) -> Summary:
    """The summary of a run folder."""
    opened, facts = open_with_facts(run, key_file, show_holdout)
    return summarize(opened.suite, facts, opened.tally())


def write_report(
    run: str | PathLike[str],
    to: str | PathLike[str] | TextIO,
    *,
    format: str | None = None,
    key_file: str | PathLike[str] | None = None,
    show_holdout: bool = False,
    notify: Notify = silent,
) -> Summary:
    """Write a run's report to a file or a stream. Left out, the format follows the file's suffix."""
    if format is None:
        suffix = Path(to).suffix.lower() if isinstance(to, str | PathLike) else ".txt"
        format = _SUFFIXES.get(suffix, "text")
        if suffix not in _SUFFIXES:
            notify(f"writing text: for another format, pass --format or end the name in {listing(_SUFFIXES)}")
    if format not in FORMATS:
        raise InputError(f"there is no report format `{format}`: {suggest(format, FORMATS, 'formats')}")
    opened, facts = open_with_facts(run, key_file, show_holdout)
    summary = summarize(opened.suite, facts, opened.tally())
    if isinstance(to, str | PathLike):
        _refuse_other_file(Path(to), opened)
        Path(to).parent.mkdir(parents=True, exist_ok=True)
        with Path(to).open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_pieces(format, summary, opened))
    else:
        to.writelines(_pieces(format, summary, opened))
    return summary


def open_with_facts(
    path: str | PathLike[str], key_file: str | PathLike[str] | None, show_holdout: bool = False
) -> tuple[Run, RunFacts]:
    run = open_run(Path(path), find_key(key_file))
    if show_holdout and run.suite.key is None and any(task.sealed for task in run.suite.tasks.values()):
        raise InputError("--show-holdout needs the key: set CUJSPEC_KEY or pass --key-file")
    return run, replace(run.facts(), show_holdout=show_holdout, path=str(path))


def _pieces(format: str, summary: Summary, run: Run) -> Iterable[str]:
    if format == "json":
        return [to_json(summary.as_data()), "\n"]
    if format == "text":
        return [summary_text(summary), "\n"]
    module, _, name = _LISTING[format].partition(":")
    render = getattr(import_module(f"cujspec.report.{module}"), name)
    pieces: Iterable[str] = render(summary, rows_of(summary, run.records()))
    return pieces


def _refuse_other_file(file: Path, run: Run) -> None:
    file, folder = Path(os.path.realpath(file)), run.path.resolve()
    own = (*layout.EVERYTHING, owner.LOCK, owner.CARD)
    if folder in file.parents and file.relative_to(folder).parts[0] in own:
        raise InputError(f"{file} is one of the run's own files: choose another name for the report")
    if file.is_file() and file.stat().st_size and not is_report(file):
        raise InputError(f"{file} is not a report that cujspec wrote: choose another name, or remove it")


def is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        start = file.read(8192)
    return any(re.match(opening, start) for opening in _OPENINGS)
