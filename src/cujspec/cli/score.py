"""`cujspec score`."""

from typing import Any

import click

from cujspec.api.score import score
from cujspec.cli.common import PATH, note
from cujspec.cli.running import finish, new_run_options, stop_cleanly_on_terminate, working_options


def _columns(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for value in values:
        for pair in value.split(",") if value.count("=") > 1 else (value,):
            name, _equals, column = (part.strip() for part in pair.partition("="))
            if not name or not column:
                raise click.BadParameter(f"`{pair}` is not NAME=COLUMN, as in id=task_id")
            if columns.setdefault(name, column) != column:
                raise click.BadParameter(f"`{name}` is given two columns")
    return columns


@click.command("score")
@click.argument("spec", type=PATH)
@click.argument("outputs", type=PATH, nargs=-1, required=True)
@click.option(
    "--map",
    "columns",
    multiple=True,
    callback=_columns,
    metavar="NAME=COLUMN",
    help="The files' own name for id, output, epoch or error, as in id=task_id.",
)
@new_run_options
@working_options
@click.pass_context
def command(ctx: click.Context, /, output_format: str, **options: Any) -> None:
    """Grade stored outputs.

    OUTPUTS are JSONL, JSON, CSV or TSV files with rows of `id`, `output`, and optionally `epoch`
    and `error`; or the folder of an earlier run.
    """
    stop_cleanly_on_terminate()
    finish(ctx, score(**options, notify=note), output_format)
