from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from cujspec.api.audit import WAIVABLE, audit
from cujspec.cli.common import PATH, format_option, show, show_json
from cujspec.cli.reading import mapped_columns
from cujspec.report.audit import audit_text

_EXIT = {"held": 0, "fooled": 1, "inconclusive": 3}


@click.command("audit")
@click.argument("grader", shell_complete=lambda _ctx, _param, typed: [CompletionItem(typed, type="file")])
@click.argument("tasks", type=PATH, required=False)
@click.option(
    "--map",
    "columns",
    multiple=True,
    callback=mapped_columns,
    metavar="NAME=COLUMN",
    help="The file's own name for id, prompt, expected, aliases or choices.",
)
@click.option(
    "--answer-format",
    metavar="FORMAT",
    help="Whose probes apply, as in number or '{type: number, tolerance: {abs: 0.01}}'. "
    "Default: what each answer looks like.",
)
@click.option(
    "--frame", help="How a reply carries its answer, as in '#### {answer}'. Default: found by trial."
)
@click.option("--waive", multiple=True, type=click.Choice(WAIVABLE), help="A probe to leave out.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use only the first N tasks.")
@click.option(
    "--threshold", type=float, default=1, help="The least score of a function that passes. Default: 1."
)
@click.option(
    "--timeout",
    type=float,
    default=30,
    metavar="SECONDS",
    help="For one call. Default: 30.",
)
@format_option()
@click.pass_context
def command(
    ctx: click.Context, /, grader: str, tasks: Path | None, output_format: str, **options: Any
) -> None:
    """Probe someone else's grader, and show how often each probe fools it.

    \b
    GRADER is one of:
      grade.py:is_right             a Python function; or package.module:name
      'inspect:match(numeric=True)' an Inspect AI scorer; or scorers.py@name
      './check {expected}'          a command: the reply is on stdin, and exit 0 passes it

    TASKS is a JSONL, JSON, CSV, TSV or YAML file of right answers, or a spec. Without it, built-in
    samples are used.

    Exit status: 0 every probe held; 1 fooled; 2 bad usage; 3 too little could be probed.
    """
    found = audit(grader, tasks, **options)
    if output_format == "json":
        show_json(found.as_data())
    else:
        show(audit_text(found, own_samples=tasks is None))
    ctx.exit(_EXIT[found.verdict])
