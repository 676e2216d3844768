"""`cujspec status`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from cujspec.analysis.summary import no_attempt_left
from cujspec.api.status import status
from cujspec.cli.common import PATH, format_option, show, show_json
from cujspec.runs.status import Standing
from cujspec.runs.stops import resume_command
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
    unfinished = standing.retriable or standing.counts["missing"]
    if standing.damaged_lines and unfinished:
        yield f"  damaged        {count(standing.damaged_lines, 'line')} of status.jsonl cannot be read"
    yield f"  last progress  {standing.last_progress} ({_age(standing.last_progress)} ago)"
    if standing.failure_modes:
        yield "\nFailure modes"
    for mode, errors, example in standing.failure_modes:
        yield f"  {count(errors, 'error')}: {mode}"
        if example:
            yield f"    {example['id']}, epoch {example['epoch']}: {quote(example['explanation'], 300)}"
    if standing.no_attempt_left:
        yield f"\n{no_attempt_left(standing.no_attempt_left)}."
    lost = unfinished and (standing.damaged_lines or standing.kind == "run")
    if standing.state == "finished" and not (standing.retriable or standing.unjudged or lost):
        yield f"\nSee the results with `cujspec report {standing.path}`."
    elif standing.state != "running":
        rework = ' --reworked "ROOT CAUSE"' if len(standing.failure_modes) > 1 else ""
        resume = resume_command(Path(standing.path), "ADDRESS" if standing.cluster else None)
        yield f"\nGo on with `{resume}{rework}`."


def _age(timestamp: str) -> str:
    seconds = max(0, int((datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()))
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(seconds // length, unit)
    return count(seconds, "second")
