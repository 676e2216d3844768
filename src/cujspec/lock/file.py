"""The lock file: a short head that says what is locked and when, then the form that was hashed.

A checksum covers every line, so an edit by hand shows without the form being parsed.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.lines import from_lines, one_line, to_lines

FORMAT = 1

_NOTICE = "# Do not edit. To change what is locked, edit the spec and run `cujspec lock SPEC --amend REASON`."
_DIVIDER = "\n\n# What is hashed. Options at their default are left out.\n"
_VERSION = re.compile(r"^cujspec_lock: ([0-9]{1,6})$", re.MULTILINE)
_CHECKSUM = re.compile(r'^checksum: "([0-9a-f]{64})"\n', re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_RESTORE = (
    "Restore it from git or from a copy; to change what is locked, use `cujspec lock SPEC --amend REASON`."
)


class DamagedLock(CujspecError):
    """A lock that is not as cujspec wrote it."""


@dataclass(frozen=True)
class Amendment:
    reason: str
    at: str
    from_hash: str
    to_hash: str
    weakened: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # The other changes, which tighten or only change.
    # The checksums of committed locks that the chain had left out, and that this one owns up to.
    replaces: tuple[str, ...] = ()

    def as_data(self) -> Data:
        return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(self).items()}


@dataclass(frozen=True, kw_only=True)
class Head:
    name: str
    hash: str
    first_hash: str
    first_locked_at: str
    engine: Mapping[str, str]
    sealed_tasks: Mapping[str, int]  # How many tasks each sealed file gave.
    sealed_marks: Mapping[str, str] = field(default_factory=dict)  # Which they were, as `marks_of` says.
    allow_unchecked: bool = False  # A run may pass where git's history is out of sight.
    amendments: tuple[Amendment, ...] = ()

    @property
    def locked_at(self) -> str:
        if self.amendments:
            return self.amendments[-1].at
        return self.first_locked_at

    def continues(self, earlier: "Head") -> bool:
        """Whether this is `earlier`, or was made from it by amendments."""
        kept = self.amendments[: len(earlier.amendments)]
        return self.first_hash == earlier.first_hash and kept == earlier.amendments


@dataclass(frozen=True)
class Lock:
    head: Head
    checksum: str
    text: str = field(repr=False)
    source: str  # Where it was read, for messages.

    @cached_property
    def form(self) -> Data:
        """What was hashed, as `suite_form` gives it. This is the slow part of a large lock."""
        try:
            form = from_lines(self.text.partition(_DIVIDER)[2])
            tables = {"grader": form.pop("graders", {}), "files": form.pop("file_sets", {})}
            for task in form.get("tasks", {}).values():
                for member, table in tables.items():
                    if isinstance(task.get(member), str):
                        task[member] = table[task[member]]
        except (ValueError, LookupError, AttributeError):
            raise DamagedLock(f"the tasks in {self.source} cannot be read. {_RESTORE}") from None
        return form

    def check_form(self) -> None:
        """Raise DamagedLock unless the form has the hash that the head says."""
        from cujspec.spec.hashing import form_hashes

        if form_hashes(self.form)[0] != self.head.hash:
            raise DamagedLock(f"what {self.source} lists does not have the hash that it states. {_RESTORE}")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def lock_text(head: Head, form: Data) -> str:
    stated = {
        name: value for name, value in vars(head).items() if name != "amendments" and value not in ({}, False)
    }
    lines = [_NOTICE, f"cujspec_lock: {FORMAT}", *to_lines(stated, 1)]
    if head.amendments:
        lines.append("amendments:")
    for number, amendment in enumerate(head.amendments, 1):
        said = {name: value for name, value in amendment.as_data().items() if value != []}
        lines += [f"  {number}:", *to_lines(said, 1, "    ")]
    start, rest = "\n".join(lines) + "\n", _DIVIDER[1:] + "\n".join(_form_lines(form)) + "\n"
    return f'{start}checksum: "{_checksum(start + rest)}"\n{rest}'


def write_lock(path: Path, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old lock whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror})") from None
    finally:
        draft.unlink(missing_ok=True)


def read_lock(path: Path) -> Lock:
    try:
        return parse_lock(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read the lock {path} ({error.strerror}): check its path") from None


def parse_lock(content: bytes, source: str) -> Lock:
    """The lock, with its checksum and its chain checked. Its form is parsed only when it is asked for."""
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip("\n") + "\n"
    version, stated = _VERSION.search(text), _CHECKSUM.search(text)
    if version and int(version[1]) != FORMAT:
        raise InputError(f"{source} is a lock in format {version[1]}: upgrade cujspec to read it")
    if not version or not stated or _checksum(text[: stated.start()] + text[stated.end() :]) != stated[1]:
        if _CONFLICT.search(text):
            raise DamagedLock(
                f"{source} holds a merge conflict. Keep one side whole (`git checkout --ours`), finish the "
                "merge, and run `cujspec lock SPEC --amend REASON`."
            )
        what = "has been edited or cut since it was written" if version else "is not a cujspec lock"
        raise DamagedLock(f"{source} {what}. {_RESTORE}")
    try:
        head = _head(from_lines(text[: stated.start()]))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise DamagedLock(f"the head of {source} cannot be read. {_RESTORE}") from None
    steps = (hash_ for each in head.amendments for hash_ in (each.from_hash, each.to_hash))
    if any(left != right for left, right in list(pairwise([head.first_hash, *steps, head.hash]))[::2]):
        raise DamagedLock(f"the chain of amendments in {source} has a gap. {_RESTORE}")
    return Lock(head, stated[1], text, source)


def _head(stated: Data) -> Head:
    amendments = tuple(
        Amendment(
            reason=each["reason"],
            at=each["at"],
            from_hash=each["from_hash"],
            to_hash=each["to_hash"],
            weakened=tuple(each.get("weakened", ())),
            changed=tuple(each.get("changed", ())),
            replaces=tuple(each.get("replaces", ())),
        )
        for each in stated.get("amendments", {}).values()
    )
    texts = ("name", "hash", "first_hash", "first_locked_at")
    return Head(
        **{name: str(stated[name]) for name in texts},
        engine=dict(stated["engine"]),
        sealed_tasks=dict(stated.get("sealed_tasks", {})),
        sealed_marks=dict(stated.get("sealed_marks", {})),
        allow_unchecked=bool(stated.get("allow_unchecked")),
        amendments=amendments,
    )


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8")).hexdigest()


def _form_lines(form: Data) -> Iterator[str]:
    tasks = {id_: dict(task) for id_, task in sorted(form.get("tasks", {}).items())}
    graders, file_sets = _set_apart(tasks, "grader"), _set_apart(tasks, "files")
    settings = {key: value for key, value in form.items() if key != "tasks"}
    yield from to_lines(settings, 1)
    if graders:
        yield from to_lines({"graders": graders}, 3)
    if file_sets:
        yield from to_lines({"file_sets": file_sets}, 2)
    if tasks:
        yield from to_lines({"tasks": tasks}, 1)


def _set_apart(tasks: dict[str, Data], member: str) -> dict[str, Data]:
    """Replace the member in each task by a name, and return the values by name.

    A name does not depend on its value, so a change to a shared grader is a change to one line.
    A grader of one task's own stays in that task.
    """
    written = {id(task[member]): task[member] for task in tasks.values() if member in task}
    texts = {identity: one_line(value) for identity, value in written.items()}
    users = Counter(texts[id(task[member])] for task in tasks.values() if member in task)
    names: dict[str, str] = {}
    table: dict[str, Data] = {}
    kinds: Counter[str] = Counter()
    for id_, task in tasks.items():
        text = texts[id(task[member])] if member in task else None
        if text is None or (member == "grader" and users[text] == 1):
            continue
        if text not in names:
            kind = task[member]["type"] if member == "grader" else "files"
            kinds[kind] += users[text] > 1
            if users[text] > 1:
                names[text] = f"{kind}-{kinds[kind]}"
            else:
                names[text] = f"of {id_}"
            table[names[text]] = task[member]
        task[member] = names[text]
    return table
