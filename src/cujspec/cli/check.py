from pathlib import Path

import click

from cujspec.api.suite import Checked, check
from cujspec.cli.common import PATH, format_option, key_file_option, no_exec_option, show, show_json
from cujspec.cli.running import jobs_option
from cujspec.diagnostics import render
from cujspec.spec.document import only_shares
from cujspec.wording import count


@click.command("check")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True, type=PATH)
@no_exec_option
@click.option("--skip-includes", is_flag=True, help="Skip files that only share graders, roles or judges.")
@jobs_option
@key_file_option
@format_option()
@click.pass_context
def command(
    ctx: click.Context,
    specs: tuple[Path, ...],
    no_exec: bool,
    skip_includes: bool,
    jobs: int | None,
    key_file: Path | None,
    output_format: str,
) -> None:
    """Validate specs, and prove that each grader accepts right answers and rejects wrong ones."""
    results = []
    for spec in (each for each in specs if not (skip_includes and only_shares(each))):
        results.append(check(spec, key_file=key_file, run_code=not no_exec, jobs=jobs))
        if output_format == "text":
            show(checked_text(results[-1]))
    ok = all(result.ok for result in results)
    if output_format == "json" and len(results) == 1:
        show_json(results[0].as_data())
    elif output_format == "json":
        each = [result.as_data() for result in results]
        together = {key: sum(one[key] for one in each) for key in ("tasks", "probes")}
        faults = [fault for one in each for fault in one["diagnostics"]]
        show_json({"ok": ok, "hash": None, **together, "diagnostics": faults, "specs": each})
    ctx.exit(0 if ok else 1)


def checked_text(checked: Checked) -> str:
    data = checked.as_data()
    errors = sum(each.severity == "error" for each in checked.diagnostics)
    if errors:
        outcome, facts = "refused", [count(errors, "error")]
    else:
        proven = count(data["tasks"] - data["unproven"], "task")
        outcome, facts = "ok", [f"{proven} proven by {count(data['probes'], 'probe')}"]
        facts += [f"{data[key]:,} {key}" for key in ("unproven", "excluded") if data[key]]
        if data["waivers"]:
            facts.append(count(data["waivers"], "waiver"))
    if warnings := len(checked.diagnostics) - errors:
        facts.append(count(warnings, "warning"))
    if not errors:
        facts.append(f"hash {data['hash'][:12]}")
    last_line = f"{checked.path}: {outcome}: {', '.join(facts)}"
    return "\n\n".join(filter(None, (render(checked.diagnostics), last_line)))
