"""Telling a report from any other file, which `report -o` must not replace."""

import re
from pathlib import Path

from cujspec.runs.readers.table import REPORT_COLUMNS

_VERDICT = "(?:passed|failed|inconclusive|ungated)"
_OPENINGS = (
    r".*: [\d,]+ tasks?(?: × [\d,]+ epochs)?\n\n  accuracy ",
    rf'\{{"verdict": "{_VERDICT}", "why": ',
    rf"## .*: {_VERDICT}\n\n[\d,]+ task",
    r'<\?xml .*\n<testsuites name="(.*)">\n<testsuite name="\1 gates"',
    r'\s*<!doctype html>\n(?:.*\n){3}<meta name="generator" content="cujspec">',
    ",".join(REPORT_COLUMNS),
)


def is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        start = file.read(8192)
    return any(re.match(opening, start) for opening in _OPENINGS)
