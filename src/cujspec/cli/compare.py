from pathlib import Path
from typing import Any

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json
from cujspec.cli.report import show_holdout_option


@click.command("compare")
@click.argument("first", type=PATH)
@click.argument("second", type=PATH)
@click.option(
    "--epochs", type=(int, int), metavar="A B", help="Compare epoch A of FIRST with epoch B of SECOND."
)
@show_holdout_option
@key_file_option
@format_option("markdown")
def command(first: Path, second: Path, output_format: str, **options: Any) -> None:
    """Compare two runs, task by task: SECOND minus FIRST."""
    from cujspec.api.compare import compare
    from cujspec.report.comparison import comparison_markdown, comparison_text

    comparison = compare(first, second, **options)
    if output_format == "json":
        show_json(comparison.as_data())
    else:
        show(comparison_markdown(comparison) if output_format == "markdown" else comparison_text(comparison))
