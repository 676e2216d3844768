from pathlib import Path

import click

from cujspec.cli.common import format_option, key_file_option, show, show_json


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option(
    "--fail-on", type=click.Choice(["weakens", "any"]), help="Exit with 1 if there is a change of this kind."
)
@key_file_option
@format_option("markdown")
@click.pass_context
def command(
    ctx: click.Context,
    old: str,
    new: str | None,
    fail_on: str | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Show what changed from OLD to NEW, and mark what weakens or tightens the evaluation.

    Each is a spec, a lock, REV:PATH, or a git revision of the other. A spec alone is compared with its lock.
    Revisions alone mean the only locked spec here.

    \b
      cujspec diff support.cuj.yaml
      cujspec diff main support.cuj.yaml
      cujspec diff HEAD~1 HEAD
      cujspec diff v1:support.cuj.lock v2:support.cuj.lock
    """
    from cujspec.api.diff import diff
    from cujspec.lock.diff import changes_markdown, changes_text, tally_text
    from cujspec.lock.diff.show import markdown_text

    result = diff(old, new, key_file=key_file)
    title = f"{result.old} ({result.old_hash[:12]}) → {result.new} ({result.new_hash[:12]})"
    if output_format == "json":
        show_json(result.as_data())
    elif output_format == "markdown":
        show(f"### {markdown_text(title)}\n\n{changes_markdown(result.changes)}")
    else:
        show("\n".join(filter(None, (title, changes_text(result.changes), tally_text(result.changes)))))
    ctx.exit(int(result.weakens if fail_on == "weakens" else fail_on == "any" and bool(result.changes)))
