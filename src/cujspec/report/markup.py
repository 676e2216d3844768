"""Markdown in which text stays text: no markup, HTML, link, image or mention."""

import re
from collections.abc import Iterable, Sequence

from cujspec.report.phrases import one_line

_ACTIVE = re.compile(r"[\\`*\[\]<>|~$&#!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)(?=[-+.)](?: |$)|---)")


def escaped(text: str) -> str:
    line = _BLOCK_START.sub(r"\1\\", _ACTIVE.sub(r"\\\g<0>", one_line(text, 2000)), count=1)
    return line.replace("@", "@&#8203;")  # A backslash does not stop a mention or a mail link.


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    rule = ["--:" if index in right else "---" for index in range(len(header))]
    cells = ([escaped(cell) for cell in row] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (header, rule, *cells)]


def labelled(lines: Iterable[tuple[str, str]]) -> list[str]:
    return [f"- **{label}:** {escaped(text)}" if label else f"  - {escaped(text)}" for label, text in lines]
