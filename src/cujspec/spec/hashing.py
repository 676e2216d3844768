"""The hash of what decides a result.

A suite's *form* is plain data with everything at its default left out. A task's hash is that of
its form, and the suite's is that of its form with each task replaced by its hash.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from json.encoder import encode_basestring
from pathlib import Path

from cujspec.data import Data
from cujspec.options import Options, dump
from cujspec.options.declare import keys_of
from cujspec.spec.model import SealedEntry, Suite, Task

_SURROGATE = re.compile("[\ud800-\udfff]")
# Members that many tasks share, which are hashed once and stand in a task as their digest.
_SHARED = ("grader", "files")


def digest(value: Data) -> str:
    """SHA-256 of the value's RFC 8785 JSON."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """SHA-256 of a file. In text, which git takes to be anything with no NUL, CRLF counts as LF."""
    content = path.read_bytes()
    if b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


def suite_form(suite: Suite) -> Data:
    """All that is hashed. Sealed tasks stand in it only as their ciphertext and their entry."""
    graders: dict[int, Data] = {}
    form = {
        "cujspec": 1,
        "tasks": {id_: _task_form(task, graders) for id_, task in suite.tasks.items() if not task.sealed},
        "sealed": {entry.file: _sealed_form(entry) for entry in suite.sealed},
        "exclude": dict(suite.exclude),
        "plan": dump(suite.plan, hashed_only=True),
        "gates": {gate.name: dump(gate, hashed_only=True) for gate in suite.gates},
        "parts": {gate.part: _part_places(suite, gate.part) for gate in suite.gates if gate.part is not None},
        "agent": dump(suite.agent, hashed_only=True),
        "roles": dump(suite.roles, hashed_only=True),
        "judges": dump(suite.judges, hashed_only=True),
        "files": dict(suite.model_files),
    }
    return {key: value for key, value in form.items() if value}


def form_hashes(form: Data) -> tuple[str, dict[str, str]]:
    """The hash of a suite's form, and of each of its open tasks."""
    known: dict[int, str] = {}

    def shared_digest(value: Data) -> str:
        if id(value) not in known:
            known[id(value)] = digest(value)
        return known[id(value)]

    tasks = {
        id_: digest(task | {key: shared_digest(task[key]) for key in _SHARED if key in task})
        for id_, task in form.get("tasks", {}).items()
    }
    return digest(form | {"tasks": tasks}), tasks


def task_hash(task: Task) -> str:
    """The hash of an open task on its own."""
    return form_hashes({"tasks": {"": _task_form(task, {})}})[1][""]


def same_task(old: Suite, new: Suite, task_id: str) -> bool:
    """Whether two suites ask and grade a task alike. Fixtures test its grader, and decide no verdict."""
    if old.task_hashes[task_id] == new.task_hashes[task_id]:
        return True
    first, second = old.tasks[task_id], new.tasks[task_id]
    if first.sealed or second.sealed:  # Without the key, any two of these look alike.
        return False
    if task_hash(first) == task_hash(second):  # The stored hashes differ for some other reason.
        return False
    return task_hash(_without_fixtures(first)) == task_hash(_without_fixtures(second))


def _without_fixtures(value: Data) -> Data:
    if type(value) is tuple:
        return tuple(map(_without_fixtures, value))
    if isinstance(value, dict):
        return {key: _without_fixtures(item) for key, item in value.items()}
    if not isinstance(value, Options):
        return value
    members = {
        name: _without_fixtures(getattr(value, name)) for name in vars(value).keys() & keys_of(type(value))
    }
    if "fixtures" in members:
        members["fixtures"] = type(members["fixtures"])()
    return replace(value, **members)


def with_hashes(suite: Suite) -> Suite:
    whole, tasks = form_hashes(suite_form(suite))
    for entry in suite.sealed:
        # A hash of a sealed task's own text would let anyone test guesses at its answer.
        of_entry = digest(_sealed_form(entry))
        tasks.update({id_: digest([of_entry, id_]) for id_ in entry.task_ids})
    return replace(suite, hash=whole, task_hashes=tasks)


def _task_form(task: Task, graders: dict[int, Data]) -> Data:
    form = dump(task, hashed_only=True, without=("id", "grader"))
    if task.grader is not None:
        if id(task.grader) not in graders:
            graders[id(task.grader)] = dump(task.grader, hashed_only=True)
        form["grader"] = graders[id(task.grader)]
    if task.files:
        form["files"] = task.files
    return form


def _part_places(suite: Suite, name: str) -> Data:
    """Names are not hashed, so this fixes which part of each grader a gate's name stands for."""
    holders = {
        "tasks": {id_: task for id_, task in suite.tasks.items() if not task.sealed},
        "sealed": {entry.file: entry.template for entry in suite.sealed},
    }
    places = {
        kind: {key: task.parts[name] for key, task in tasks.items() if name in task.parts}
        for kind, tasks in holders.items()
    }
    return {kind: each for kind, each in places.items() if each}


def _sealed_form(entry: SealedEntry) -> Data:
    form = _task_form(entry.template, {}) | dump(entry.layout)
    return {"ciphertext": entry.ciphertext, "id": entry.template.id, "entry": form}


def _canonical(value: Data) -> str:
    """RFC 8785 has no exact numbers and no lone surrogates, so both become tagged text.

    What is left needs only its order of keys. The library, which takes five times as long, writes any float.
    """
    if isinstance(value, str):
        if value.isascii() or not _SURROGATE.search(value):
            return encode_basestring(value)
        return f'{{"#text":{encode_basestring(ascii(value))}}}'
    if isinstance(value, (dict, Mapping)):
        return _canonical_mapping(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_canonical, value))}]"
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return f'{{"#number":{encode_basestring(str(value))}}}'
    import rfc8785

    return rfc8785.dumps(value).decode()


def _canonical_mapping(value: Mapping[str, Data]) -> str:
    together = "".join(value)
    if together.isascii() and "#" not in together:
        keys = sorted(value)
    else:
        value = {_tagged_key(key): item for key, item in value.items()}
        keys = sorted(value, key=lambda key: key.encode("utf-16be"))
    return "{" + ",".join([f"{encode_basestring(key)}:{_canonical(value[key])}" for key in keys]) + "}"


def _tagged_key(key: str) -> str:
    """Escape a key that could be taken for a tag, or cannot be encoded."""
    if key.startswith("#") or (not key.isascii() and _SURROGATE.search(key)):
        return f"#{key!a}"
    return key
