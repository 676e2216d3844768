from pathlib import Path

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json


@click.command("review")
@click.argument("run", type=PATH)
@click.option("--note", required=True, help="What you looked at, and what you found.")
@click.option(
    "--finding", "findings", multiple=True, metavar="CODE", help="Cover only this finding. Repeatable."
)
@key_file_option
@format_option()
def command(
    run: Path, note: str, findings: tuple[str, ...], key_file: Path | None, output_format: str
) -> None:
    """Record the investigation of the findings that RUN has now, so that they no longer hold a pass."""
    from cujspec.api.review import review
    from cujspec.report.text import review_text

    summary = review(run, note, findings=findings, key_file=key_file)
    if output_format == "json":
        show_json(summary.as_data())
    else:
        show(review_text(summary))
