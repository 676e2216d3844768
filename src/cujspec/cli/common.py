"""What the verbs share: options, printing, and errors without tracebacks."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from cujspec.data import Data, to_json
from cujspec.errors import CujspecError, InputError, SpecError
from cujspec.wording import printable

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
INTERRUPTED = 130

key_file_option = click.option(
    "--key-file", type=PATH, help="The file that holds the holdout's key. Default: the variable CUJSPEC_KEY."
)
no_exec_option = click.option("--no-exec", is_flag=True, help="Run none of the spec's code.")


def format_option(*others: str) -> Callable[[F], F]:
    """`--format`, passed as `output_format`. With `json`, errors are printed as JSON too."""

    def remember(ctx: click.Context, _: click.Parameter, value: str) -> str:
        ctx.meta["format"] = value
        return value

    choices = click.Choice(["text", "json", *others])
    return click.option(
        "--format",
        "output_format",
        type=choices,
        default="text",
        callback=remember,
        help="How to print the result.",
    )


def show(text: str) -> None:
    """Print a result for a person. Control characters in it are spelt out."""
    click.echo(printable(text))


def show_json(data: Data) -> None:
    click.echo(to_json(data))


def note(text: str) -> None:
    """Print progress or a warning, on stderr."""
    click.echo(printable(text), err=True)


@contextmanager
def reported_errors(ctx: click.Context) -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    except CujspecError as error:
        _exit_with(ctx, error)
    except BrokenPipeError:
        raise  # Click ends quietly when the reader of a pipe has gone.
    except OSError as error:
        _exit_with(ctx, InputError(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
    except MemoryError:
        _exit_with(ctx, InputError("out of memory: split the input, or save a large JSON file as JSONL"))
    except KeyboardInterrupt:
        note("stopped")
        ctx.exit(INTERRUPTED)


def _exit_with(ctx: click.Context, error: CujspecError) -> None:
    diagnostics = error.diagnostics if isinstance(error, SpecError) else ()
    note(str(error) if diagnostics else f"error: {error}")
    if ctx.meta.get("format") == "json":
        show_json({"ok": False, "error": str(error), "diagnostics": [each.as_data() for each in diagnostics]})
    ctx.exit(error.exit_status)
