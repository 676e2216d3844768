import sys
from pathlib import Path

import click
from click.core import ParameterSource

from cujspec.cli.common import PATH, format_option, key_file_option, note

show_holdout_option = click.option(
    "--show-holdout",
    is_flag=True,
    help="Show sealed tasks one by one, and not only in totals. Needs the key.",
)


@click.command("report")
@click.argument("run", type=PATH)
@format_option("markdown", "junit", "html", "csv")
@click.option("-o", "--output", type=PATH, help="Write to this file. Without --format, its suffix decides.")
@show_holdout_option
@key_file_option
@click.pass_context
def command(
    ctx: click.Context,
    run: Path,
    output_format: str,
    output: Path | None,
    show_holdout: bool,
    key_file: Path | None,
) -> None:
    """Show the results in the folder RUN. The exit status is the run's."""
    from cujspec.api.report import write_report

    chosen = None if ctx.get_parameter_source("output_format") is ParameterSource.DEFAULT else output_format
    file = None if output == Path("-") else output
    summary = write_report(
        run, file or sys.stdout, format=chosen, key_file=key_file, show_holdout=show_holdout, notify=note
    )
    sys.stdout.flush()
    if file:
        note(f"wrote {file} ({summary.verdict})")
    ctx.exit(summary.exit_status)
