from pathlib import Path

import click

from cujspec.cli.common import PATH, key_file_option, note, show
from cujspec.cli.reading import layout_options


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--out", "output", type=PATH, help="The sealed file. Default: NAME.sealed beside FILE.")
@click.option("--force", is_flag=True, help="Replace a sealed file that holds something else.")
@layout_options
@key_file_option
def command(
    file: Path, output: Path | None, force: bool, key_file: Path | None, header: list[str], rows: str | None
) -> None:
    """Encrypt the dataset FILE. A spec reads the result with `from`, as its holdout."""
    from cujspec.api.seal import seal
    from cujspec.wording import count

    saved = seal(file, output, key_file=key_file, force=force, header=header, rows=rows)
    for warning in saved.warnings:
        note(f"warning: {warning}")
    done = "Sealed" if saved.written else "Already sealed"
    show(f"{done}: {saved.path} ({count(saved.rows or 0, 'row')}). The plain {file} is still there.")
