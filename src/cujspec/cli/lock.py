from pathlib import Path

import click

from cujspec.cli.common import PATH, format_option, key_file_option, note, show, show_json
from cujspec.cli.running import jobs_option


@click.command()
@click.argument("spec", type=PATH)
@click.option(
    "--amend", metavar="REASON", help="Change an existing lock, and record why and what it weakens."
)
@click.option(
    "--commit", is_flag=True, help="Commit the spec, its files, its lock and its calibrations, and no more."
)
@click.option(
    "--allow-unchecked", is_flag=True, help="Let runs pass in a shallow clone, which hides earlier locks."
)
@jobs_option
@key_file_option
@format_option()
def command(
    spec: Path,
    amend: str | None,
    commit: bool,
    allow_unchecked: bool,
    jobs: int | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Prove SPEC and fix it by its hash, before any result exists.

    Writes NAME.cuj.lock beside NAME.cuj.yaml. A different lock is replaced only with --amend.
    """
    from cujspec.api.lock import lock_spec
    from cujspec.diagnostics import render
    from cujspec.wording import count

    result = lock_spec(
        spec, amend=amend, commit=commit, allow_unchecked=allow_unchecked, key_file=key_file, jobs=jobs
    )
    if output_format == "json":
        show_json(result.as_data())
        return
    if result.warnings:
        note(render(result.warnings) + "\n")
    done = {
        "locked": "Locked",
        "amended": "Amended",
        "restored": "Restored from git",
        "unchanged": "Unchanged",
    }
    counts = f"{count(result.tasks, 'task')}, {count(result.gates, 'gate')}"
    show(f"{done[result.action]}: {result.path} ({counts})\n  hash      {result.head.hash}")
    if result.action == "amended":
        last = result.head.amendments[-1]
        for label, texts in (("weakened", last.weakened), ("changed", last.changed)):
            for text in texts:
                show(f"  {label:<8}  {text}")
    if result.made_commit:
        show(f"Committed as {result.made_commit[:12]}. Push it: a local commit can still be rewritten.")
    elif result.commit:
        show(f"It is in commit {result.commit[:12]}.")
    else:
        show(f"It is in no commit yet: `cujspec lock {spec} --commit` makes one.")
