from importlib.util import find_spec

import click

from cujspec.errors import InputError
from cujspec.wording import how_to_install


@click.command("lsp")
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Change nothing. Some editors always pass it."
)
def command() -> None:
    """Run the language server on standard input and output. An editor starts it.

    It runs none of a spec's code, unless the editor sends the initialization option runCode: true.
    """
    if find_spec("pygls") is None:
        raise InputError(f"the language server needs the `lsp` extra: {how_to_install('lsp')}")
    from cujspec.lsp.server import serve

    serve()
