import sys
from collections.abc import Iterator
from pathlib import Path

import click

from cujspec.api.grade import Graded, grade_in_stages
from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json
from cujspec.data import from_json
from cujspec.errors import InputError
from cujspec.wording import quote

_EXIT_STATUS = {"correct": 0, "incorrect": 1, "unscored": 3, "error": 3}


# A reply such as -8 is not an option.
@click.command("grade", context_settings={"ignore_unknown_options": True})
@click.argument("spec", type=PATH)
@click.argument("task_id", metavar="ID")
@click.argument("output", required=False)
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
    spec: Path,
    task_id: str,
    output: str | None,
    is_json: bool,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Grade one OUTPUT (by default, stdin) for the task ID, and show each stage.

    Exits 0 if it is correct, 1 if incorrect, and 3 if it got no verdict.
    """
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if output is None else output
    try:
        value = from_json(text) if is_json else text
    except ValueError as error:
        raise InputError(f"the output is not JSON ({error}): mend it, or leave out --json") from None
    graded = grade_in_stages(spec, task_id, value, key_file)
    if output_format == "json":
        show_json({"id": task_id} | graded.as_data())
    else:
        show("\n".join(_lines(graded, "")))
    ctx.exit(_EXIT_STATUS[graded.verdict.status])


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
