import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and files in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(cujspec completion bash)"
    zsh, after compinit:  eval "$(cujspec completion zsh)"
    fish, once:           cujspec completion fish > ~/.config/fish/completions/cujspec.fish
    """
    script = _SHELLS[shell](ctx.find_root().command, {}, "cujspec", "_CUJSPEC_COMPLETE").source()
    click.echo(script.encode(), nl=False)  # As bytes, so that Windows adds no carriage returns.
