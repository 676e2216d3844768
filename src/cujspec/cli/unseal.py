import sys
from pathlib import Path

import click

from cujspec.cli.common import PATH, key_file_option, note, show


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "-o",
    "--out",
    "output",
    type=PATH,
    help="The plain file, or - for stdout. Default: beside FILE, with its old suffix.",
)
@click.option("--force", is_flag=True, help="Replace a file that holds something else.")
@key_file_option
def command(file: Path, output: Path | None, force: bool, key_file: Path | None) -> None:
    """Decrypt the sealed dataset FILE, to the very bytes that were sealed."""
    from cujspec.api.seal import unseal, unsealed

    if str(output) == "-":
        content = unsealed(file, key_file=key_file)[1]
        if sys.stdout.isatty():
            show(content.decode("utf-8", "replace").replace("\r\n", "\n"))
        else:
            click.echo(content, nl=False)
        return
    saved = unseal(file, output, key_file=key_file, force=force)
    for warning in saved.warnings:
        note(f"warning: {warning}")
    show(f"{'Unsealed' if saved.written else 'Already unsealed'}: {saved.path}")
