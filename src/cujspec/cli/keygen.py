from pathlib import Path

import click

from cujspec.cli.common import PATH, note, show


@click.command()
@click.option("-o", "--out", "output", type=PATH, help="Write the key to a new file that only you can read.")
def command(output: Path | None) -> None:
    """Print a new key for sealing a holdout.

    Keep it in CUJSPEC_KEY, or in a file for --key-file. What it seals cannot be opened without it.
    """
    from cujspec.api.seal import keygen, save_new_key

    if output is None:
        show(keygen())
        return
    for warning in save_new_key(output).warnings:
        note(f"warning: {warning}")
    show(f"Wrote a new key to {output}. Keep a copy: what it seals cannot be opened without it.")
