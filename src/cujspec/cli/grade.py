import sys
from collections.abc import Iterator
from pathlib import Path

import click

from cujspec.api.grade import Graded, explain, grade_in_stages
from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json
from cujspec.data import Data, from_json
from cujspec.errors import InputError
from cujspec.wording import quote

_EXIT_STATUS = {"correct": 0, "incorrect": 1, "unscored": 3, "error": 3}


# A reply such as -8 is not an option.
@click.command("grade", context_settings={"ignore_unknown_options": True})
@click.argument("first", metavar="SPEC", type=click.Path())
@click.argument("task_id", metavar="ID", required=False)
@click.argument("output", required=False)
@click.option("--run", type=PATH, help="Explain this run's stored verdict. Give only the ID.")
@click.option("--epoch", type=int, help="With --run: which of the task's results. Default: the first.")
@click.option("--show-holdout", is_flag=True, help="With --run and the key: show a sealed task's texts.")
@click.option(
    "--json",
    "is_json",
    is_flag=True,
    help="OUTPUT is JSON: data, a transcript, or a change to the workspace.",
)
@key_file_option
@format_option()
@click.pass_context
def command(
    ctx: click.Context,
    first: str,
    task_id: str | None,
    output: str | None,
    run: Path | None,
    epoch: int | None,
    show_holdout: bool,
    is_json: bool,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Grade one OUTPUT (by default, stdin) for the task ID, and show each stage.

    `cujspec grade --run RUN ID` explains a verdict that a run has stored.

    Exits 0 if it is correct, 1 if incorrect, and 3 if it got no verdict.
    """
    if run is not None:
        if task_id is not None or is_json:
            raise InputError("--run takes the spec and the output from the run: give only the task's ID")
        task_id = first
        graded = explain(run, task_id, epoch=epoch, key_file=key_file, show_holdout=show_holdout)
    elif task_id is None:
        raise InputError("the task's ID is missing: give SPEC ID, or --run RUN ID")
    elif epoch is not None or show_holdout:
        raise InputError("--epoch and --show-holdout are for a stored verdict: add --run RUN")
    else:
        graded = grade_in_stages(Path(first), task_id, _value(output, is_json), key_file)
    if output_format == "json":
        show_json({"id": task_id} | graded.as_data())
    else:
        show("\n".join(_lines(graded, "")))
    ctx.exit(_EXIT_STATUS[graded.verdict.status])


def _value(output: str | None, is_json: bool) -> Data:
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if output is None else output
    try:
        return from_json(text) if is_json else text
    except ValueError as error:
        raise InputError(f"the output is not JSON ({error}): mend it, or leave out --json") from None


def _lines(graded: Graded, indent: str) -> Iterator[str]:
    verdict = graded.verdict
    stages = {
        label: "nothing" if value is None else quote(value, 300) for label, value in graded.stages.items()
    }
    partial = verdict.score is not None and 0 < verdict.score < 1
    outcome = {
        "verdict": verdict.status + (f" ({verdict.reason})" if verdict.reason else ""),
        "why": verdict.explanation,
        "score": f"{verdict.score:.3g}" if partial else "",
        "wrong parts": ", ".join(name for name, right in (verdict.parts or {}).items() if not right),
    }
    yield from (f"{indent}{label:<20} {text}" for label, text in ({"grader": graded.grader} | stages).items())
    for part in graded.parts:
        yield from _lines(part, indent + "  | ")
        yield indent + "  |"
    yield from (f"{indent}{label:<20} {text}" for label, text in outcome.items() if text)
