from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cujspec.cli.common import PATH, format_option, key_file_option, show, show_json

if TYPE_CHECKING:
    from cujspec.lock.verification import Verification


@click.command()
@click.argument("specs", metavar="[SPEC]...", type=PATH, nargs=-1)
@click.option("--run", type=PATH, help="A run of this lock, whose outputs are graded again.")
@click.option("--require-commit", is_flag=True, help="Fail unless the lock is in a commit, as was the run's.")
@key_file_option
@format_option()
@click.pass_context
def command(
    ctx: click.Context,
    specs: tuple[Path, ...],
    run: Path | None,
    require_commit: bool,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Check that SPEC matches its lock, and that the lock continues those in git's history.

    With a folder, or with nothing for this folder, it checks every lock inside. Without --run it
    needs no key and runs none of a spec's code.
    """
    from cujspec.api.verify import verify_all

    results = verify_all(specs, run=run, require_commit=require_commit, key_file=key_file)
    ok = all(each.ok for each in results)
    if output_format == "json":
        every = [each.as_data() for each in results]
        show_json(every[0] if len(specs) == 1 and not specs[0].is_dir() else {"ok": ok, "specs": every})
    else:
        show("\n\n".join("\n".join(_lines(each)) for each in results) or "No lock was found.")
    ctx.exit(0 if ok else 1)


def _lines(result: "Verification") -> Iterator[str]:
    from cujspec.analysis.history import Counted, verdicts_in_words
    from cujspec.lock.diff import changes_text
    from cujspec.wording import count, listing

    yield f"{result.spec}: {'matches its lock' if result.ok else 'FAILED'}"
    if head := result.head:
        yield f"  hash      {head.hash}"
        yield f"  locked    {head.first_locked_at}"
        for each in head.amendments:
            yield f"  amended   {each.at}: {each.reason}"
            yield from (f"              weakened {text}" for text in each.weakened)
            # An edit to a grader's code has no direction that can be told, and may still loosen it.
            yield from (f"              changed  {text}" for text in each.changed)
    if result.commit:
        pushed = f"on {listing(result.pushed_to, 3)}" if result.pushed_to else "on no remote branch"
        yield f"  commit    {result.commit[:12]} of {result.committed_at}, {pushed}"
    if result.holdout_scorings:
        yield f"  holdout   scored {count(result.holdout_scorings, 'time')}"
    if runs := [Counted(**each) for each in result.gated_runs]:
        yield f"  history   {count(len(runs), 'gated run')}: {verdicts_in_words(runs)}"
    if run := result.run:
        under = f", under commit {run.commit[:12]}" if run.commit else ""
        yield f"  run       {run.path}: {run.registration}, hash {run.hash[:12]}{under}"
    if result.regraded:
        yield f"  regraded  {count(result.regraded['same'], 'record')} as the graders give them"
    if result.digest and result.ok:
        yield f"  digest    {result.digest}"
    yield from (f"warning: {each.message} [{each.code}]" for each in result.warnings)
    for problem in result.problems:
        yield f"error: {problem.message} [{problem.code}]"
        if problem.code == "spec-changed":
            yield changes_text(result.changes, most=50)
