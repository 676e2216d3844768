"""`cujspec resume`."""

from typing import Any

import click

from cujspec.api.resume import resume
from cujspec.cli.common import PATH, note
from cujspec.cli.running import finish, stopping_cleanly, working_options


@click.command("resume")
@click.argument("folder", metavar="RUN", type=PATH)
@click.option("--reworked", metavar="CAUSE", help="The root cause of the errors, which you have mended.")
@working_options
@click.pass_context
def command(ctx: click.Context, /, output_format: str, **options: Any) -> None:
    """Finish a run, and retry its errors.

    A wrong answer is never tried again, and an output that was saved is never asked for again.
    """
    with stopping_cleanly(ctx):
        finish(ctx, resume(**options, notify=note), output_format)
