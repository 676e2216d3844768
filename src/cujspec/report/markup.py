"""Markdown in which text stays text: no markup, HTML, link, image or mention."""

import re
from collections.abc import Iterable, Sequence

from cujspec.report.phrases import one_line

_ACTIVE = re.compile(
    r"""
    [\\`*\[\]<>|~$&\#!]
    | (?<![^\W_])_ | _(?![^\W_])  # _this_, but not snake_case
    | :(?=\S) | (?<=www)\.        # https://host, :smile:, www.host
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(\d*)(?=[-+.)](?: |$)|---)")  # "- item", "1. item", "---"
_CODE = re.compile(r"(?<!`)\\`((?:[\w :.=/-]|\\[:_.])+)\\`(?!\\`)")  # `extract: auto`, once escaped


def escaped(text: str) -> str:
    line = _BLOCK_START.sub(r"\1\\", _ACTIVE.sub(r"\\\g<0>", one_line(text, 2000)), count=1)
    return line.replace("@", "@&#8203;")  # A backslash does not stop a mention or a mail link.


def prose(text: str) -> str:
    """A sentence of the report's own, in which plain words between backticks are set as code."""
    return _CODE.sub(lambda found: "`" + found[1].replace("\\", "") + "`", escaped(text))


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = (), own: Sequence[int] = ()
) -> list[str]:
    """The columns numbered in `own` are prose."""
    rule = ["--:" if index in right else "---" for index in range(len(header))]
    cells = ([prose(cell) if at in own else escaped(cell) for at, cell in enumerate(row)] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (header, rule, *cells)]


def labelled(lines: Iterable[tuple[str, str]]) -> list[str]:
    return [f"- **{label}:** {prose(text)}" if label else f"  - {prose(text)}" for label, text in lines]
