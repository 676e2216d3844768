from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json

if TYPE_CHECKING:
    from cujspec.api.scan import Scan

_MOST_SHOWN = 50


@click.command()
@click.argument("spec", type=PATH)
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@click.option("--ngram", type=click.IntRange(1, 200), default=13, show_default=True, help="Words in a row.")
@click.option(
    "--min-share",
    type=click.FloatRange(0, 1),
    default=0,
    help="Report a task only if this share of its n-grams is found. Default: any.",
)
@click.option("--split", type=click.Choice(["dev", "holdout"]), help="Look only for this split's tasks.")
@key_file_option
@format_option()
@click.pass_context
def command(
    ctx: click.Context,
    spec: Path,
    corpus: tuple[Path, ...],
    ngram: int,
    min_share: float,
    split: str | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Look for the text of SPEC's tasks in CORPUS: files of text or JSON, or folders of them.

    Files may be compressed as .gz, .bz2 or .xz. Exit status 1 says that some was found, and 3 that a
    file could not be read.
    """
    from cujspec.api.scan import scan

    result = scan(spec, corpus, ngram=ngram, min_share=min_share, split=split, key_file=key_file)
    if output_format == "json":
        show_json(result.as_data())
    else:
        show("\n".join(_lines(result)))
    ctx.exit(result.exit_status)


def _lines(result: "Scan") -> Iterator[str]:
    from cujspec.api.scan import CAVEAT
    from cujspec.spec.checks import NEEDS_KEY
    from cujspec.wording import count, listing

    found = len({each.task for each in result.overlaps})
    yield (
        f"Found {f'{found:,}' if found else 'none'} of {count(result.tasks, 'task')} in "
        f"{count(result.files, 'file')} ({count(result.words, 'word')}), by runs of {result.ngram} words."
    )
    for each in result.overlaps[:_MOST_SHOWN]:
        words = "" if each.words is None else f': "{each.words}"'
        share = f"{each.found:,} of {count(each.of, 'run')} from its {each.part}"
        yield f"  {each.task}: {share}, at {each.file}:{each.line}{words}"
    if len(result.overlaps) > _MOST_SHOWN:
        yield f"  and {len(result.overlaps) - _MOST_SHOWN:,} more, which --format json lists"
    if result.too_short:
        tasks = f"{count(len(result.too_short), 'task')} ({listing(result.too_short, 5)})"
        yield f"Not looked for, with too few words of their own: {tasks}."
    if result.unopened:
        yield f"Not looked for: the tasks of {listing(result.unopened)}; {NEEDS_KEY}."
    if result.unread:
        files = (f"{file} ({why})" for file, why in result.unread.items())
        yield f"Not read to the end: {listing(files, 5)}."
    yield CAVEAT
