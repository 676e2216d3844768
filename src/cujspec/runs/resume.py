"""What must hold before a run goes on."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from cujspec.data import to_json
from cujspec.errors import CujspecError, InputError, SpecError
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.runs.agents.local import LocalAgent
from cujspec.runs.options import Notify
from cujspec.runs.picking import baseline_tally
from cujspec.runs.readers import open_source
from cujspec.runs.readers.source import Source
from cujspec.runs.start import (
    agent_digests,
    input_digest,
    subject_digest,
)
from cujspec.runs.store import layout
from cujspec.runs.store.creation import furnish
from cujspec.runs.store.folder import Run, open_run
from cujspec.runs.store.journal import Journal, last_of_each_cell
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.layout import Layout
from cujspec.spec.load import resolve_suite
from cujspec.spec.model import Suite
from cujspec.wording import count, listing


def unchanged(run: Run, notify: Notify) -> Run:
    """The run with its suite, if the spec and the subject are as they were."""
    suite = _suite(run, notify)
    tasks = [suite.tasks.get(task_id) for task_id in run.config.task_ids]
    if run.key is None and any(task is None or task.sealed for task in tasks):
        raise InputError(f"the run has sealed tasks: {NEEDS_KEY}")
    for subject in run.config.subject:
        path = run.locate(subject["path"])
        if not path.exists() or subject_digest(path) != subject["digest"]:
            raise _changed(run, f"the subject {subject['name']} has changed")
    if not run.is_furnished:
        _finish_starting(run, suite)
    return replace(run, loaded=suite)


def _suite(run: Run, notify: Notify) -> Suite:
    path = run.locate(run.config.spec)
    if not path.is_file():
        if not run.is_furnished:
            raise _changed(run, f"the spec {path} is gone")
        notify(f"the spec {path} is gone: going on with the run's own copy")
        assert run.suite.secrets is not None
        return replace(run.suite, secrets=replace(run.suite.secrets, home=path.parent))
    try:
        suite = resolve_suite(path, run.key)
    except SpecError:
        raise _changed(run, f"the spec {path} has changed, and no longer loads") from None
    if suite.hash != run.config.hash:
        regrade = f" To grade its outputs under the new spec: `cujspec score {path} {run.path} -o NEW`."
        raise _changed(run, f"the spec {path} has changed", regrade)
    return suite


def _finish_starting(run: Run, suite: Suite) -> None:
    lock_text = None
    if not run.config.exploratory:
        from cujspec.lock.registration import register

        lock_text = register(suite, exploratory=False).lock_text
    against = run.config.against
    furnish(
        run.path, suite, lock_text, baseline_tally(open_run(run.locate(against)), suite) if against else None
    )


def repair(run: Run, notify: Notify) -> None:
    """Take out the verdicts that the hash chain does not vouch for, so that they are graded again.

    Any other file that was edited cannot be made again. Only a run that decides no gate may then go on.
    """
    if not run.config.chained:
        return
    edits = run.chain.settle()
    names = [each.file for each in edits]
    if names == [layout.STATUS]:
        run.chain.drop_unsound(edits[0])
        what = f"{layout.STATUS} had been changed, and was graded again from there on"
    elif names and run.suite.gates and not run.config.exploratory:
        raise _changed(run, f"{listing(names)} no longer matches the run's hash chain")
    elif names:
        run.chain.start()
        what = f"{listing(names)} had been changed, and was kept as found"
    else:
        return
    run.add_note("repair", what)
    notify(f"{what}: the report will say so")


def adopt_engine(run: Run, notify: Notify) -> None:
    """Set aside the verdicts of another engine, so that the stored outputs are all graded by this one."""
    engine = engine_versions(run.suite)
    if not (changes := engine_changes(run.engine(), engine)):
        return
    before = Counter(record["status"] for record in run.records())
    errors = []  # They are no verdicts, and decide what may be tried again.
    with Journal(run.path / layout.SUPERSEDED) as superseded:
        for line in last_of_each_cell(run.path / layout.STATUS):
            superseded.add(line)
            if line.get("status") == "error":
                errors.append(line)
    run.drop_records()
    with run.journal(layout.STATUS) as status:
        status.write("".join(to_json(line) + "\n" for line in errors))
    what = (
        f"the engine changed ({', '.join(changes)}), so the stored outputs were graded again; "
        f"before, {before['correct']:,} correct and {before['incorrect']:,} incorrect"
    )
    run.add_note("engine", what, engine=engine)
    notify(what)


def unchanged_sources(run: Run) -> list[Source]:
    sources = []
    for recorded in run.config.inputs or ():
        path: Path = run.locate(recorded["path"])
        if not path.exists():
            raise _changed(run, f"the outputs in {path} are gone")
        layout = Layout(columns=tuple(recorded.get("columns", ())), rows=recorded.get("rows"))
        sources.append(open_source(path, run.config.columns or {}, run.suite, run.config.pick or {}, layout))
        if input_digest(sources[-1].files, run.suite, run.config.task_ids) != recorded["digest"]:
            raise _changed(run, f"the outputs in {path} have changed")
    return sources


def note_agent_edits(run: Run, agent: LocalAgent, notify: Notify) -> None:
    """A crash may be mended between resumes, but the report must say that two agents answered."""
    assert run.config.agent is not None
    then = run.config.agent.get("files")
    if edits := run.notes("edit"):
        then = edits[-1].get("files")
    now = agent_digests(agent.file_digests(), run.suite, run.config.task_ids)
    if then is not None and (changed := sorted(name for name in then if then[name] != now.get(name))):
        scored = sum(record["status"] != "error" for record in run.records())
        run.add_note("edit", "", changed=changed, scored=scored, files=now)
        notify(f"the agent has changed ({listing(changed)}): going on, and the report will say so")


def require_rework(
    run: Run, modes: Counter[str], reworked: str | None, notify: Notify, *, has_work: bool
) -> None:
    """Several kinds of error point to one deeper fault, which trying again will not mend."""
    if not has_work:
        if reworked is not None:
            notify("nothing is left to retry, so the rework is not recorded")
        return
    if reworked is None and len(modes) < 2:
        return
    with (run.path / layout.STATUS).open("rb") as lines:
        errors = sum(b'"status": "error"' in line and line.endswith(b"\n") for line in lines)
    if reworked is not None:
        run.add_note("rework", reworked, failure_modes=dict(modes), errors=errors)
    elif not any(note.get("errors") == errors for note in run.notes("rework")):  # Else none has come since.
        kinds = "".join(f"\n  {count(times, 'error')}: {mode}" for mode, times in modes.most_common(10))
        raise CujspecError(
            f"the run's errors have {len(modes)} failure modes:{kinds}\n"
            f"`cujspec status {run.path}` shows an example of each. Find the root cause and mend it, "
            f'then go on with `cujspec resume {run.path} --reworked "ROOT CAUSE"`.'
        )


def _changed(run: Run, what: str, more: str = "") -> CujspecError:
    return CujspecError(f"{what}, so {run.path} cannot be resumed: put it back, or start a new run.{more}")
