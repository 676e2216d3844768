"""`cujspec run`."""

from typing import Any

import click

from cujspec.api.run import run
from cujspec.cli.common import PATH, note
from cujspec.cli.running import finish, new_run_options, stopping_cleanly, working_options


@click.command("run")
@click.argument("spec", type=PATH)
@click.option("--agent", metavar="AGENT", help="A command (no shell runs it), a URL, or FILE.py:FUNCTION.")
@click.option("--model", metavar="ROLE", help="In place of an agent, send each prompt to this role's model.")
@click.option(
    "--agent-output",
    type=click.Choice(["text", "json"]),
    default="text",
    help="What a command prints: text, or JSON such as a transcript.",
)
@click.option(
    "--epochs", type=click.IntRange(min=1), metavar="N", help="Attempts at each task. Default: the plan's."
)
@click.option(
    "--fill", type=PATH, multiple=True, metavar="RUN", help="Only the tasks changed or added since this run."
)
@new_run_options
@working_options
@click.pass_context
def command(ctx: click.Context, /, output_format: str, **options: Any) -> None:
    """Drive an agent or a model, and grade what it does.

    The agent is asked once a turn, and has a fresh copy of the workspace for each task and epoch.
    A command gets the prompt on stdin. What the agent replies, and what it changes there, is its output.
    """
    with stopping_cleanly(ctx):
        finish(ctx, run(**options, notify=note), output_format)
