"""`cujspec init`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from cujspec.api.init import init, init_from
from cujspec.cli.common import PATH, format_option, show, show_json
from cujspec.cli.reading import reading_options


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--from", "log", metavar="LOG", type=PATH, help="Draft the spec from another tool's log.")
@reading_options
@format_option()
def command(
    folder: Path, log: Path | None, columns: dict[str, str], pick: dict[str, str], output_format: str
) -> None:
    """Write a working spec, with a dataset, sample outputs and the schema for your editor.

    With --from, the tasks are the prompts and targets in a log of Inspect AI, lm-evaluation-harness
    or promptfoo, and the graders are guessed.
    """
    files: Sequence[Path]
    remarks: Sequence[str] = ()
    if log is not None:
        files, remarks = init_from(log, folder, columns=columns, pick=pick)
        spec, outputs = files[0], log
    elif columns or pick:
        raise click.UsageError("--map and --pick say how to read a log: name it with --from")
    else:
        files, spec, outputs = init(folder), folder / "starter.cuj.yaml", folder / "outputs.jsonl"
    if output_format == "json":
        show_json({"ok": True, "files": [str(path) for path in files], "remarks": list(remarks)})
        return
    scoring = ["cujspec", "score", spec.as_posix(), outputs.as_posix(), "-o", (folder / "run").as_posix()]
    for option, pairs in (("--map", columns), ("--pick", pick)):
        scoring += (word for name, value in pairs.items() for word in (option, f"{name}={value}"))
    show("\n".join((*remarks, *(f"wrote {path}" for path in files))))
    show(f"\nNext:\n  cujspec check {shlex.quote(spec.as_posix())}\n  {shlex.join(scoring)}")
