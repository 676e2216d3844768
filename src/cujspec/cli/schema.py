import click

from cujspec.spec.schema import reference_text, schema_text


@click.command("schema")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["json", "markdown"]),
    default="json",
    help="For an editor, or to read.",
)
def command(output_format: str) -> None:
    """Print the JSON Schema of a spec, or a table of its keys."""
    click.echo(schema_text() if output_format == "json" else reference_text(), nl=False)
