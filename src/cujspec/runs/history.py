"""Each gated run is counted beside the lock, so that trying until it passes shows in the report.

The file is a set of lines: two runs at once lose nothing, and branches merge. A copy in the user's
cache keeps the count where the file is deleted before it is committed, or cannot be written.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cujspec.analysis.history import Counted, History, counted_from, history_of, once_each
from cujspec.analysis.summary import Summary, summarize
from cujspec.analysis.tally import Tally
from cujspec.cache import cache_folder
from cujspec.data import to_json
from cujspec.lock.file import Lock, read_lock
from cujspec.lock.history import find_history
from cujspec.lock.holdout import committed_scorings, scorings_in
from cujspec.lock.names import LOCK_SUFFIX, RUNS_SUFFIX, beside
from cujspec.runs.model import RunConfig
from cujspec.runs.options import Notify
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.runs.store.journal import entry_of
from cujspec.spec.hashing import digest


def concluded(run: Run, tally: Tally, notify: Notify) -> Summary:
    """The run's summary, with its verdict on record. The caller must own the run."""
    facts = run.facts()
    summary = summarize(run.suite, facts, tally)
    if tally.edited:  # Its verdict is not the one that it had.
        return summary
    history = count_run(run, summary.verdict, notify)
    if history == facts.history:
        return summary
    return summarize(run.suite, replace(facts, history=history), tally)


def count_run(run: Run, verdict: str, notify: Notify, carried: Iterable[Counted] = ()) -> History | None:
    """Put the run on record, if it decides gates. `carried` are the runs that its sources knew of."""
    config = run.config
    if config.exploratory or not run.suite.gates or config.picked:
        return None
    at = config.counted_at or config.started_at
    own = Counted(at, verdict, config.kind, config.hash, config.outputs_id, _subject(config))
    lock, spec = read_lock(run.path / layout.LOCK), run.locate(config.spec)
    noted = run.counted()
    known = counted_under(lock, spec, ask_git=not noted)  # Its first note has what git holds.
    known.update(once_each([*known, *carried, *noted, own]))
    if spec.is_file():
        try:
            _add_lacking(beside(spec, RUNS_SUFFIX), known)
        except OSError as error:
            if verdict != "unfinished":
                notify(
                    f"cannot write {error.filename} ({error.strerror}): the run is counted on this machine only"
                )
    with suppress(OSError):
        copy = _copy_path(lock, spec)
        copy.parent.mkdir(parents=True, exist_ok=True)
        _add_lacking(copy, known)
    history = history_of(own, known)
    if history != run.history() or own not in noted:
        run.add_note("history", "", own=own._asdict(), **history.as_data())
    return history


def counted_under(lock: Lock, spec: Path, *, ask_git: bool = True) -> set[Counted]:
    """The runs in the file beside the spec, in any commit of it, and in this machine's copy."""
    known = _read(beside(spec, RUNS_SUFFIX)) | _read(_copy_path(lock, spec))
    if ask_git and spec.is_file():
        history = find_history(beside(spec, LOCK_SUFFIX), lambda: lock.form, lock.head.first_hash)
        known |= _parsed(committed_scorings(history, RUNS_SUFFIX) if history else ())
    return known


def _copy_path(lock: Lock, spec: Path) -> Path:
    place = [os.path.realpath(spec.parent), lock.head.first_hash, lock.head.first_locked_at]
    return cache_folder("runs") / f"{digest(place)}.jsonl"


def _read(path: Path) -> set[Counted]:
    try:
        return _parsed(scorings_in(path.read_bytes()))
    except OSError:
        return set()


def _parsed(lines: Iterable[bytes]) -> set[Counted]:
    return {each for line in lines if (each := counted_from(entry_of(line)))}


def _add_lacking(path: Path, known: set[Counted]) -> None:
    if not (lacking := sorted(known - _read(path))):
        return
    lines = "".join(to_json(each._asdict()) + "\n" for each in lacking).encode("ascii")
    with path.open("a+b", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)


def _subject(config: RunConfig) -> str:
    """What was tested. The file is committed, so it gets no command and no folder, which may hold secrets."""
    files = {each["path"]: each["digest"] for each in (*config.subject, *(config.inputs or ()))}
    if config.agent:
        files |= config.agent.get("files", {})
    names = [f"{Path(path).name} ({known[:12]})" for path, known in files.items()]
    if config.model:
        names.append(config.model["name"])
    return ", ".join(names)
