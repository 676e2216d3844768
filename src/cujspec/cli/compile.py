from pathlib import Path

import click

from cujspec.api.compile import compile_spec
from cujspec.cli.check import checked_text
from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json
from cujspec.cli.running import jobs_option
from cujspec.emit.build import TARGETS


@click.command("compile")
@click.argument("spec", type=PATH)
@click.option("-o", "--out", type=PATH, metavar="DIR", help="Where to write the build. Default: build/NAME.")
@click.option(
    "--target",
    type=click.Choice(TARGETS),
    default=TARGETS[0],
    help="`inspect` adds task.py, an Inspect AI task and scorer; `reward` adds reward.py, for TRL and verl.",
)
@jobs_option
@key_file_option
@format_option()
@click.pass_context
def command(
    ctx: click.Context,
    spec: Path,
    out: Path | None,
    target: str,
    jobs: int | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Prove a spec, and write its runnable grader, fixture suite and prompts. A failed proof writes nothing."""
    compiled = compile_spec(spec, out, target=target, key_file=key_file, jobs=jobs)
    if output_format == "json":
        show_json(
            compiled.checked.as_data()
            | {"build": compiled.folder and str(compiled.folder), "files": compiled.files}
        )
    else:
        show(checked_text(compiled.checked))
        if compiled.folder:
            show(f"built {compiled.folder}: {', '.join(name for name in compiled.files if '/' not in name)}")
    ctx.exit(0 if compiled.checked.ok else 1)
