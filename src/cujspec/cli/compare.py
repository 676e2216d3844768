from pathlib import Path
from typing import Any

import click

from cujspec.cli.common import PATH, format_option, key_file_option, note, show, show_json
from cujspec.cli.report import show_holdout_option
from cujspec.cli.running import jobs_option


@click.command("compare")
@click.argument("first", type=PATH)
@click.argument("second", type=PATH)
@click.option(
    "--epochs", type=(int, int), metavar="A B", help="Compare epoch A of FIRST with epoch B of SECOND."
)
@click.option("--judge", metavar="NAME", help="Also have this pairwise judge choose between the outputs.")
@click.option("--spec", type=PATH, help="The spec that has the judge. Default: SECOND's own.")
@click.option("--seed", type=int, default=0, help="For the sequence in which the judge is shown the pairs.")
@jobs_option
@show_holdout_option
@key_file_option
@format_option("markdown")
def command(first: Path, second: Path, output_format: str, **options: Any) -> None:
    """Compare two runs, task by task: SECOND minus FIRST."""
    from cujspec.api.compare import compare
    from cujspec.report.comparison import comparison_markdown, comparison_text

    comparison = compare(first, second, **options, notify=note)
    if output_format == "json":
        show_json(comparison.as_data())
    else:
        show(comparison_markdown(comparison) if output_format == "markdown" else comparison_text(comparison))
    if comparison.judge and (comparison.judge.counts["error"] or comparison.judge.win_rate is None):
        click.get_current_context().exit(3)
