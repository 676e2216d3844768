from pathlib import Path
from typing import Any

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json


@click.command("plan")
@click.argument("spec", type=PATH, required=False)
@click.option("--tasks", "-n", type=int, help="The number of tasks.")
@click.option("--baseline", type=float, help="The accuracy expected with no change, from 0 to 1.")
@click.option("--mde", type=float, help="The smallest rise that is worth detecting, such as 0.05.")
@click.option("--confidence", type=float, help="The confidence of the test. Default: 0.95.")
@click.option("--power", type=float, help="The chance of detecting that rise. Default: 0.8.")
@key_file_option
@format_option()
def command(spec: Path | None, output_format: str, **given: Any) -> None:
    """Show the noise band, the rise that the tasks can detect, and how many tasks a rise needs.

    The figures are those of SPEC's plan. The options override them, or stand alone:

    \b
      cujspec plan --baseline 0.7 --mde 0.1
    """
    from cujspec.api.plan import plan
    from cujspec.report.plan import sizing_text

    sizing = plan(spec, **given)
    if output_format == "json":
        show_json(sizing.as_data())
    else:
        show(sizing_text(sizing))
