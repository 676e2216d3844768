"""Making and amending a lock. A different lock is never replaced in silence."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from cujspec.errors import CujspecError
from cujspec.lock.diff import Change, Side, change_lines, changes_between
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.lock.file import Amendment, DamagedLock, Head, Lock, lock_text, now, read_lock, write_lock
from cujspec.lock.history import History, broken_chain, find_history, same_suite, unchecked_chain
from cujspec.lock.names import LOCK_SUFFIX, lock_path, spec_of, spec_path
from cujspec.lock.registration import mismatch
from cujspec.spec.model import Suite


@dataclass(frozen=True)
class Written:
    action: Literal["locked", "amended", "restored", "unchanged"]
    path: Path
    head: Head
    changes: tuple[Change, ...] = ()
    history: History | None = None


def lock_suite(suite: Suite, reason: str | None = None, *, allow_unchecked: bool = False) -> Written:
    """Write the suite's lock. `reason` allows an amendment."""
    path, side, engine = lock_path(suite), Side.of_suite(suite), engine_versions(suite)
    present = read_lock(path) if path.exists() else None
    first_hash = present.head.first_hash if present else suite.hash
    history = find_history(path, lambda: side.form, first_hash)
    if allow_unchecked and (unchecked := unchecked_chain(path, history)):
        raise CujspecError(f"--allow-unchecked needs git's whole history, and {unchecked}")
    if present is None:
        _refuse_if_left_behind(path, side)
    # Deleting a committed lock does not end its chain.
    previous = present
    if previous is None and history and history.versions:
        previous = history.read(history.versions[-1])
    if previous is None:
        if reason is not None:
            raise CujspecError(f"there is no lock at {path} to amend: leave out --amend to make the first")
        head = Head(
            name=suite.name,
            hash=suite.hash,
            first_hash=suite.hash,
            first_locked_at=now(),
            engine=engine,
            sealed_tasks=side.sealed_tasks,
            sealed_marks=side.sealed_marks,
            allow_unchecked=allow_unchecked,
        )
        write_lock(path, lock_text(head, side.form))
        return Written("locked", path, head, history=history)

    fault = broken_chain(history, previous) if history else None
    new_engine = reason is not None and engine_changes(previous.head.engine, engine)
    newly_allowed = allow_unchecked and not previous.head.allow_unchecked
    if newly_allowed and reason is None:
        raise CujspecError("--allow-unchecked weakens the lock: put that on record with --amend REASON")
    if previous.head.hash == suite.hash and not (fault or new_engine or newly_allowed):
        if present is None:
            write_lock(path, previous.text)
        return Written("unchanged" if present else "restored", path, previous.head, history=history)
    if reason is None:
        raise CujspecError(fault or _needs_a_reason(suite, previous, deleted=present is None))

    previous.check_form()
    changes = changes_between(Side.of_lock(previous), side)
    amendment = _amendment(reason, previous, side, changes, history)
    if newly_allowed:
        allowed = "lock: a run may pass where the chain is unchecked"
        amendment = replace(amendment, weakened=(*amendment.weakened, allowed))
    engines = tuple(f"engine: {each}" for each in engine_changes(previous.head.engine, engine))
    head = replace(
        previous.head,
        name=suite.name,
        hash=suite.hash,
        engine=engine,
        sealed_tasks=side.sealed_tasks,
        sealed_marks=side.sealed_marks,
        allow_unchecked=allow_unchecked,
        amendments=(*previous.head.amendments, replace(amendment, changed=amendment.changed + engines)),
    )
    write_lock(path, lock_text(head, side.form))
    return Written("amended", path, head, tuple(changes), history)


def _amendment(
    reason: str, previous: Lock, side: Side, changes: list[Change], history: History | None
) -> Amendment:
    lines = change_lines(changes)
    strays = history.left_out_of(previous.head) if history else []
    for stray in strays:
        assert history is not None
        # What was weakened outside the chain goes on the record as well.
        since = change_lines(changes_between(Side.of_lock(history.read(stray)), side))
        weakened = [line for line in since if line[0] == "weakens" and line not in lines]
        lines += [*weakened, ("changes", f"lock: replaces {stray}, which the chain had left out")]
    return Amendment(
        reason=reason,
        at=now(),
        from_hash=previous.head.hash,
        to_hash=side.hash,
        weakened=tuple(text for effect, text in lines if effect == "weakens"),
        changed=tuple(text for effect, text in lines if effect != "weakens"),
        replaces=tuple(stray.checksum for stray in strays),
    )


def _needs_a_reason(suite: Suite, previous: Lock, *, deleted: bool) -> str:
    gone = f"The lock file is gone, but git still has it, as {previous.source}.\n" if deleted else ""
    return (
        f"{mismatch(suite, previous)}\n{gone}A lock is never replaced in silence: undo the change, or put it "
        f"on record with `cujspec lock {spec_path(suite)} --amend REASON`."
    )


def _refuse_if_left_behind(path: Path, side: Side) -> None:
    """A spec that was renamed without its lock must not start afresh."""
    for other in sorted(path.parent.glob(f"*{LOCK_SUFFIX}")):
        try:
            left_behind = spec_of(other) is None and same_suite(read_lock(other).form, side.form)
        except DamagedLock:
            continue
        if left_behind:
            raise CujspecError(
                f"{other} locks these tasks, and its spec is gone. If the spec was renamed, "
                f"rename the lock to {path.name} as well."
            )
