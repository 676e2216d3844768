"""What changed between two suites, and whether each change makes a pass easier to get."""

from cujspec.lock.diff.show import change_lines, changes_markdown, changes_text, tally_text
from cujspec.lock.diff.suites import Side, changes_between
from cujspec.options.changes import Change, Effect

__all__ = [
    "Change",
    "Effect",
    "Side",
    "change_lines",
    "changes_between",
    "changes_markdown",
    "changes_text",
    "tally_text",
]
