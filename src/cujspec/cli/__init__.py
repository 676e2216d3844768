"""The command line. Each verb is a module here with a `command`, imported only when it runs."""

import gc
from importlib import import_module
from typing import Any

import click

from cujspec.version import __version__

COMMANDS = {
    "Write and prove": {
        "init": "Write a working starter spec.",
        "check": "Validate specs and prove their graders.",
        "compile": "Prove a spec and write its runnable grader and fixtures.",
        "grade": "Show one verdict, stage by stage.",
        "calibrate": "Test a judge against labelled examples.",
        "schema": "Print the JSON Schema of a spec.",
    },
    "Pre-register": {
        "plan": "Show what a number of tasks can detect.",
        "lock": "Fix a spec by its hash before any result exists.",
        "verify": "Check a spec, and a run, against the lock.",
        "diff": "Show what changed between specs, and what it weakens.",
        "keygen": "Print a new key for sealing.",
        "seal": "Encrypt a dataset as the holdout.",
        "unseal": "Decrypt a sealed dataset.",
        "scan": "Look for tasks' text in a corpus.",
    },
    "Score": {
        "score": "Grade stored outputs.",
        "run": "Drive an agent or a model, and grade what it does.",
        "resume": "Finish a run, and retry its errors.",
        "status": "Show how far a run is, and whether it is live.",
        "review": "Record the investigation of a run's findings.",
        "report": "Show a run's results.",
        "compare": "Compare two runs, task by task.",
    },
    "Measure the grader": {
        "label": "Label a sample of a run, to measure the grader's errors.",
        "keep": "Make a run's output a fixture.",
    },
    "Tools": {
        "audit": "Probe someone else's grader.",
        "lsp": "Serve an editor, which then proves a spec as you type.",
        "completion": "Print a shell's script for tab completion.",
    },
}
_SUMMARIES = {name: summary for section in COMMANDS.values() for name, summary in section.items()}
_NAMES = list(_SUMMARIES)
_ALLOCATIONS_PER_COLLECTION = 200_000


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        command: click.Command = import_module(f"cujspec.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _NAMES and not args[0].startswith("-") and not ctx.resilient_parsing:
            from cujspec.wording import suggest

            ctx.fail(f"there is no command `{args[0]}`: {suggest(args[0], _NAMES, 'commands')}")
        # A command keeps most of what it makes, so searching all that for cycles costs a fifth of its time.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, 10, 100)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, summary in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        """From the table, since Click would import every verb to read its summary."""
        from click.shell_completion import CompletionItem

        verbs = [
            CompletionItem(name, help=_SUMMARIES[name]) for name in _NAMES if name.startswith(incomplete)
        ]
        return [*verbs, *click.Command.shell_complete(self, ctx, incomplete)]

    def invoke(self, ctx: click.Context) -> Any:
        from cujspec.cli.common import reported_errors

        with reported_errors(ctx):
            return super().invoke(ctx)


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cujspec")
def main() -> None:
    """Compile evaluations: prove each grader, lock the thresholds, and score honestly.

    Exit status: 0 fine; 1 failed or refused; 2 bad usage or an unreadable file; 3 inconclusive.
    """
