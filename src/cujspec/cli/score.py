"""`cujspec score`."""

from typing import Any

import click

from cujspec.api.score import score
from cujspec.cli.common import PATH, note
from cujspec.cli.reading import layout_options, reading_options
from cujspec.cli.running import finish, new_run_options, stopping_cleanly, working_options


@click.command("score")
@click.argument("spec", type=PATH)
@click.argument("outputs", type=PATH, nargs=-1, required=True)
@reading_options
@layout_options
@new_run_options
@working_options
@click.pass_context
def command(ctx: click.Context, /, output_format: str, **options: Any) -> None:
    """Grade stored outputs.

    OUTPUTS are JSONL, JSON, CSV, TSV or Parquet files, perhaps gzipped, with
    rows of `id`, `output`, and optionally `epoch`
    and `error`; logs of Inspect AI, lm-evaluation-harness, OpenAI Batch or promptfoo; or the
    folder of an earlier run.
    """
    with stopping_cleanly(ctx):
        finish(ctx, score(**options, notify=note), output_format)
