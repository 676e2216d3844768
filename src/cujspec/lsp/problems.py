"""Diagnostics as an editor shows them: by file, each over a part of its line."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from cujspec.diagnostics import Diagnostic, Location
from cujspec.lsp.fixes import fixes
from cujspec.lsp.texts import Texts
from cujspec.packed import PARQUET, is_gzip, kind_of
from cujspec.spec.checks import NEEDS_KEY
from cujspec.wording import count, listing, printable

PROVING = Diagnostic("proving", "the proof is still running", severity="warning")

_MOST_IN_A_FILE = 500
_TOKEN = re.compile(
    r"""
    "(?:[^"\\]|\\.)*" | '(?:[^']|'')*'              # "a \"b\"" or 'it''s'
    | [^\s{\["'] (?: (?!:\s|:$|\s\#) [^,\]}] )*     # Plain text, up to a colon, a comment or a comma.
    """,
    re.VERBOSE,
)


class Problem(NamedTuple):
    shown: types.Diagnostic
    fixes: list[tuple[str, types.TextEdit]]


def problems(faults: Iterable[Diagnostic], spec: Location, texts: Texts) -> dict[Path, list[Problem]]:
    """A fault in a dataset or an include also shows in the spec, which may be the only file that is open."""
    home = texts.path(spec)
    placed: dict[Path, list[tuple[Location, list[Diagnostic]]]] = {home: []}
    echoes: dict[tuple[Location, str, str, str | None], list[Diagnostic]] = {}
    mentions: dict[Path, Location] = {}
    for fault in sorted(dict.fromkeys(faults), key=lambda each: each.severity != "error"):
        at = fault.at or spec
        path = texts.path(at)
        if not (is_gzip(path) or kind_of(path) == PARQUET):
            placed.setdefault(path, []).append((at, [fault]))
        if path == home:
            continue
        if path not in mentions:
            mentions[path] = _mention(Path(at.file).name, spec, texts)
        causes = [fault.cause] if fault.cause else []
        if not fault.cause or texts.path(fault.cause) != home:
            causes.append(mentions[path])
        for cause in causes:
            echoes.setdefault((cause, fault.code, fault.severity, fault.probe), []).append(fault)
    for (cause, *_), group in echoes.items():
        placed.setdefault(texts.path(cause), []).insert(0, (cause, group))
    return {path: _of_file(found, texts) for path, found in placed.items()}


def _mention(name: str, spec: Location, texts: Texts) -> Location:
    for number, line in enumerate(texts[texts.path(spec)].lines, 1):
        if found := re.search(
            rf"[\w./\\-]{{0,200}}{re.escape(name)}", line.partition("#")[0] * (name in line)
        ):
            return spec._replace(line=number, column=found.start() + 1)
    return spec


def _of_file(found: list[tuple[Location, list[Diagnostic]]], texts: Texts) -> list[Problem]:
    if rest := [group[0] for _, group in found[_MOST_IN_A_FILE:]]:
        at = found[_MOST_IN_A_FILE][0]
        message = f"{count(len(rest), 'more problem')} in this file"
        more = Diagnostic("more-problems", message, "`cujspec check` lists all", at, rest[0].severity)
        found = [*found[:_MOST_IN_A_FILE], (at, [more])]
    return [_problem(at, group, texts) for at, group in found]


def _problem(at: Location, group: list[Diagnostic], texts: Texts) -> Problem:
    """One fault, or all of a kind that this place causes elsewhere."""
    fault, text = group[0], texts[texts.path(at)]
    number = min(at.line, len(text.lines)) - 1
    line, column = text.line(number), at.column - 1
    if fault.code == "not-proven":
        mend = "set runCode in the editor, or run `cujspec check`"
        if fault.mend == NEEDS_KEY:
            mend = "run `cujspec check` with the key, which the editor never uses"
        fault = replace(fault, mend=mend)
    is_echo = fault.at is not None and fault.at != at
    related = [(each.at, each.message) for each in group[:5]] if is_echo else [(fault.cause, "from here")]
    shown = types.Diagnostic(
        text.range(number, *_span(fault, line, column, is_row=bool(at.row))),
        _message(fault, group, is_echo),
        _severity(fault),
        fault.code,
        source="cujspec",
        related_information=[
            types.DiagnosticRelatedInformation(texts.location(place), printable(message))
            for place, message in related
            if place
        ],
    )
    found = fixes(fault, line, column) if at == (fault.cause or fault.at) else ()
    return Problem(
        shown,
        [(fix.title, types.TextEdit(text.range(number, fix.start, fix.end), fix.text)) for fix in found],
    )


def _severity(fault: Diagnostic) -> types.DiagnosticSeverity:
    if fault.code in ("not-proven", PROVING.code):
        return types.DiagnosticSeverity.Information
    return types.DiagnosticSeverity[fault.severity.title()]


def _span(fault: Diagnostic, line: str, column: int, is_row: bool) -> tuple[int, int]:
    """The key or the scalar at the column; for a mapping or a row, the rest of the line."""
    end = len(line.rstrip())
    if column >= end:
        return min(len(line) - len(line.lstrip()), end), end
    token = None if is_row else _TOKEN.match(line, column)
    if token is None:
        return column, end
    is_of_key = fault.code in ("unknown-key", "duplicate-key", "misplaced-key", "unused-grader")
    if line.startswith(":", token.end()) and not is_of_key:
        return column, end
    return column, column + len(token[0].rstrip())


def _message(fault: Diagnostic, group: list[Diagnostic], is_echo: bool) -> str:
    notes = list(fault.details)
    if is_echo and fault.at:
        others = f", and {len(group) - 1:,} more" * (len(group) > 1)
        notes.append(("at", f"{Path(fault.at.file).name}:{fault.at.line}{others}"))
    if tasks := list(dict.fromkeys(each.task for each in group if each.task)):
        notes.append(("task" if len(tasks) == 1 else "tasks", listing(tasks, 5)))
    if fault.mend:
        notes.append(("mend", fault.mend))
    return printable("\n".join([fault.message, *(f"{label}: {text}" for label, text in notes)]))
