"""A progress bar on stderr, shown only to a person at a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REDRAW_SECONDS = 0.1


@contextmanager
def progress(label: str, total: int | None, *, ticks: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar by a number of steps.

    Without `ticks` it is redrawn only then, and needs no thread, so that the process can still fork.
    """
    if total == 0 or not (sys.stderr and sys.stderr.isatty()):
        yield lambda steps: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    console, drawn = Console(stderr=True), 0.0
    bar = bars.Progress(*columns, console=console, auto_refresh=ticks, transient=True, redirect_stdout=False)

    def advance(steps: int) -> None:
        nonlocal drawn
        bar.advance(task, steps)
        if not ticks and time.monotonic() > drawn + _REDRAW_SECONDS:
            bar.refresh()
            drawn = time.monotonic()

    with bar:
        task = bar.add_task(label, total=total)
        yield advance
