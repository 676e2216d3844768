from pathlib import Path

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json
from cujspec.errors import InputError


@click.command("keep")
@click.argument("run", type=PATH)
@click.argument("task_id", metavar="ID")
@click.option("--good", is_flag=True, help="The output must pass.")
@click.option("--bad", is_flag=True, help="The output must fail.")
@click.option("--epoch", type=int, help="Which of the task's outputs, if it has several.")
@click.option("--spec", type=PATH, help="The spec to add it to. Default: the run's.")
@key_file_option
@format_option()
def command(
    run: Path,
    task_id: str,
    good: bool,
    bad: bool,
    epoch: int | None,
    spec: Path | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Add RUN's output for the task ID to the spec, as a fixture that the grader must get right."""
    from cujspec.api.keep import keep

    if good == bad:
        raise InputError("say whether the output must pass or fail: give --good or --bad")
    kept = keep(run, task_id, good=good, epoch=epoch, spec=spec, key_file=key_file)
    if output_format == "json":
        show_json(kept.as_data())
        return
    what = f"the output as a {'good' if good else 'bad'} fixture of {task_id}"
    show(f"Added {what} to {kept.spec}." if kept.added else f"{kept.spec} already has {what}.")
    if kept.status != ("correct" if good else "incorrect"):
        show(
            f"The run's verdict was {kept.status}: `cujspec check` refuses the spec until the grader agrees."
        )
    if kept.added and kept.locked:
        show("The spec is locked: record the change with `cujspec lock --amend`.")
