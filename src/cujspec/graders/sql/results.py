"""Asking the engine for rows, and comparing them."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from cujspec import limits
from cujspec.graders.sql.engine import BadSql, BadStatement, OverLimit, Result, Row
from cujspec.patterns import LimitExceeded
from cujspec.processes.worker import WorkerRaised, WorkerTimeout, call_in_worker
from cujspec.wording import count, shorten

T = TypeVar("T")

# SQLite cannot be interrupted inside one function call, so a worker is killed at last.
_PATIENCE = 10


def in_worker(function: Callable[..., T], seconds: float, *args: Any) -> T:
    """Call a function of the engine. Raises BadSql, BadStatement and LimitExceeded."""
    target = f"{function.__module__}:{function.__name__}"
    try:
        timeout = _PATIENCE * seconds + limits.SQL_SCRIPT_SECONDS
        result: T = call_in_worker(target, args, timeout=timeout, pool="sql")
    except WorkerTimeout:
        raise LimitExceeded(f"the query ran for over {seconds:g} s") from None
    except WorkerRaised as raised:
        if raised.kind == "MemoryError":
            raise LimitExceeded("the query ran out of memory") from None
        if raised.kind == OverLimit.__name__:
            raise LimitExceeded(raised.message) from None
        for refusal in (BadSql, BadStatement):
            if raised.kind == refusal.__name__:
                raise refusal(raised.message) from None
        raise
    return result


def difference(got: Sequence[Row], want: Sequence[Row], cuts: Sequence[int]) -> str | None:
    """How the rows differ, if they do. Between two cuts, their order does not count."""
    given, wanted = Counter(got), Counter(want)
    if extra := given - wanted:
        row = next(iter(extra))
        if row in wanted:
            return f"the row {shown([row])} comes too often"
        return f"the row {shown([row])} is not expected"
    if missing := wanted - given:
        return f"{count(missing.total(), 'row')} missing, such as {shown([next(iter(missing))])}"
    if any(Counter(got[start:end]) != Counter(want[start:end]) for start, end in pairwise([0, *cuts])):
        return "the rows are in the wrong order"
    return None


def result_difference(got: Result, want: Result) -> str | None:
    if len(got.columns) != len(want.columns):
        return f"it gives {count(len(got.columns), 'column')}, not {len(want.columns)}"
    return difference(got.rows, want.rows, want.cuts)


def shown(rows: Sequence[Row]) -> str:
    written = ", ".join(
        f"({', '.join(shorten(literal(cell), 60) for cell in row[:20])})" for row in rows[:20]
    )
    return shorten(written, 400) or "no rows"


def literal(cell: object) -> str:
    """A value as SQL writes it."""
    if isinstance(cell, str):
        return "'" + cell.replace("'", "''") + "'"
    if isinstance(cell, bytes):
        return f"x'{cell.hex()}'"
    return "NULL" if cell is None else str(cell)
