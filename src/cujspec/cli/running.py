"""What `score`, `run` and `resume` share: options, and printing the summary."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from cujspec.cli.common import INTERRUPTED, PATH, F, format_option, key_file_option, show, show_json

if TYPE_CHECKING:
    from cujspec.analysis.summary import Summary


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


new_run_options: Callable[[Any], Any] = _together(
    click.option(
        "-o", "--out", "folder", type=PATH, required=True, metavar="RUN", help="The run folder to make."
    ),
    click.option("--overwrite", is_flag=True, help="Replace an earlier run in that folder."),
    click.option(
        "--exploratory", is_flag=True, help="Need no lock, decide no gate, and leave the holdout out."
    ),
    click.option("--split", type=click.Choice(["dev", "holdout"]), help="Only this split."),
    click.option("--lane", "lanes", multiple=True, metavar="NAME", help="Only this lane. Exploratory."),
    click.option("--ids", multiple=True, metavar="A,B", help="Only these tasks. Exploratory."),
    click.option(
        "--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N tasks. Exploratory."
    ),
    click.option("--against", type=PATH, metavar="RUN", help="The run that `max_drop` gates measure from."),
    click.option(
        "--subject", type=PATH, multiple=True, help="A file or folder that holds what is being tested."
    ),
)

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="How many to work on at once."
)

working_options: Callable[[Any], Any] = _together(
    jobs_option,
    click.option(
        "--judge/--no-judge", default=True, help="Ask the judges, or leave them for a later `resume`."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster."),
    key_file_option,
    format_option(),
)


@contextmanager
def stopping_cleanly(ctx: click.Context) -> Iterator[None]:
    """A CI system's request to stop, or a closed terminal, is taken as Ctrl-C."""
    from cujspec.runs.stops import Stopped

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As nohup leaves it.
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        yield
    except Stopped:
        ctx.exit(INTERRUPTED)


def _hang_up(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # The terminal and its shell each send one.
    raise KeyboardInterrupt


def finish(ctx: click.Context, summary: "Summary", output_format: str) -> None:
    if output_format == "json":
        show_json(summary.as_data())
    else:
        from cujspec.report.text import summary_text

        show(summary_text(summary))
    ctx.exit(summary.exit_status)
