"""`cujspec status`."""

from collections.abc import Iterator
from pathlib import Path

import click

from cujspec.api.status import status
from cujspec.cli.common import PATH, format_option, show, show_json
from cujspec.runs.standing import Standing
from cujspec.wording import count, quote


@click.command("status")
@click.argument("folder", metavar="RUN", type=PATH)
@format_option()
def command(folder: Path, output_format: str) -> None:
    """Show how far a run is, and whether it is live."""
    standing = status(folder)
    if output_format == "json":
        show_json(standing.as_data())
    else:
        show("\n".join(_lines(standing)))


def _lines(standing: Standing) -> Iterator[str]:
    state = {
        "running": f"live, held by {standing.owner}",
        "dead": f"dead; it was held by {standing.owner}",
        "stopped": "stopped before its end",
        "finished": "finished",
    }[standing.state]
    results = ", ".join(f"{number:,} {name}" for name, number in standing.counts.items() if number)
    yield f"{standing.path} ({standing.name}): {state}"
    yield f"  done           {standing.done:,} of {standing.total:,}: {results}"
    if standing.attempts is not None:
        yield f"  attempts       {standing.attempts:,}"
    if standing.unjudged:
        yield f"  left to judge  {standing.unjudged:,}"
    yield f"  last progress  {standing.last_progress}"
    if standing.failure_modes:
        yield "\nFailure modes"
    for mode, errors, example in standing.failure_modes:
        yield f"  {count(errors, 'error')}: {mode}"
        if example:
            yield f"    {example['id']}, epoch {example['epoch']}: {quote(example['explanation'], 300)}"
    if standing.state == "finished" and not (standing.retriable or standing.unjudged):
        yield f"\nSee the results with `cujspec report {standing.path}`."
    elif standing.state != "running":
        rework = ' --reworked "ROOT CAUSE"' if len(standing.failure_modes) > 1 else ""
        yield f"\nGo on with `cujspec resume {standing.path}{rework}`."
