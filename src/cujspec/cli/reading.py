"""The options that say how a file of outputs or a log is read."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _named(pairs: list[str], shape: str, noun: str) -> dict[str, str]:
    named: dict[str, str] = {}
    for pair in pairs:
        name, _equals, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise click.BadParameter(f"`{pair}` is not {shape}")
        if named.setdefault(name, value) != value:
            raise click.BadParameter(f"`{name}` is given two {noun}")
    return named


def mapped_columns(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair for value in values for pair in (value.split(",") if value.count("=") > 1 else (value,))]
    return _named(pairs, "NAME=COLUMN, as in id=task_id", "columns")


def _picks(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    return _named(list(values), "KIND=NAME, as in filter=strict-match", "names")


def _header(ctx: click.Context, _: click.Parameter, value: str | None) -> list[str]:
    return [] if value is None else [name.strip() for name in value.split(",")]


def layout_options(command: _Command) -> _Command:
    header = click.option(
        "--columns",
        "header",
        callback=_header,
        metavar="NAMES",
        help="For a table with no header: its columns, as in id,output.",
    )
    rows = click.option(
        "--rows", metavar="PATH", help="For nested JSON: a JSONPath to the rows, as in $.results[*]."
    )
    return header(rows(command))


def reading_options(command: _Command) -> _Command:
    pick = click.option(
        "--pick",
        multiple=True,
        callback=_picks,
        metavar="KIND=NAME",
        help="Which model, prompt, filter or scorer to read from a log that has several.",
    )
    columns = click.option(
        "--map",
        "columns",
        multiple=True,
        callback=mapped_columns,
        metavar="NAME=COLUMN",
        help="The files' own name for id, output, epoch or error, as in id=task_id. "
        "In a log, where a sample keeps its id, as in id=doc.question_id.",
    )
    return columns(pick(command))
