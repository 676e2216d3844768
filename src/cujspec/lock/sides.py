"""What `diff` is given: a spec, a lock, or either of them as of a git revision."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from cujspec.errors import CujspecError, InputError
from cujspec.lock.diff import Side
from cujspec.lock.file import Lock, parse_lock, read_lock
from cujspec.lock.finding import only_spec_here
from cujspec.lock.git import Repository, find_repository, why_no_repository
from cujspec.lock.names import LOCK_SUFFIX, beside, is_lock, spec_of
from cujspec.sealing import Key
from cujspec.spec.load import resolve_suite


@dataclass(frozen=True)
class Place:
    path: Path
    revision: str | None = None

    def __str__(self) -> str:
        if self.revision:
            return f"{self.revision}:{self.path.as_posix()}"
        return str(self.path)


def places(old: str, new: str | None) -> tuple[Place, Place]:
    """The two things that the arguments mean.

    A bare revision takes its path from the other, or else from the only locked spec here.
    """
    first, second = _place(old), None
    if new is not None:
        second = _place(new)
    if new is None and first is not None:
        return _with_counterpart(first)
    if first is None and second is not None:
        return Place(second.path, old), second
    if first is not None and second is None:
        return first, Place(first.path, new)
    if first is not None and second is not None:
        return first, second
    if spec := only_spec_here():
        return Place(spec, old), Place(spec, new)
    example = f"{old} NAME.cuj.yaml" if new is None else f"{old}:NAME.cuj.yaml {new}"
    raise InputError(
        f"there is no file {old}. For a git revision, name the spec as well, as in `cujspec diff {example}`."
    )


def read_side(place: Place, key: Key | None) -> Side:
    if place.revision is None:
        if is_lock(place.path):
            return _checked(read_lock(place.path))
        return Side.of_suite(resolve_suite(place.path, key))
    folder = next(each for each in place.path.resolve().parents if each.is_dir())
    repository = find_repository(folder)
    if repository is None:
        raise InputError(
            f"`{place.revision}` is no file, and cannot be a revision: {why_no_repository(folder)}"
        )
    commit = repository.resolve(f"{place.revision}^{{commit}}")
    if commit is None:
        deeper = "; this clone is shallow, so try `git fetch --unshallow`" if repository.shallow else ""
        raise InputError(f"`{place.revision}` is neither a file nor a revision of {repository.top}{deeper}")
    name = repository.name_of(place.path)
    blob = name and repository.resolve(f"{commit}:{name}")
    if not name or not blob:
        raise InputError(
            f"{place.revision} has no file {name or place.path}. "
            f"If it had another name then, write {place.revision}:OLD_PATH."
        )
    if is_lock(place.path):
        return _checked(parse_lock(repository.content(blob), str(place)))
    return _spec_at(repository, commit, name, place, key)


def _place(argument: str) -> Place | None:
    """None for what can only be a revision."""
    if Path(argument).is_file():
        return Place(Path(argument))
    # A revision may hold a colon itself, as in main@{2026-01-31 12:00}.
    revision, _, name = argument.rpartition(":")
    if not revision or argument.endswith("}") or Path(argument).drive:
        named_like_a_file = argument.lower().endswith((".yaml", ".yml", ".lock"))
        if named_like_a_file:
            return Place(Path(argument))
        return None
    # As in git, the path is from the top unless it starts with ./; failing that, it is from here.
    repository = find_repository(Path())
    if repository and not name.startswith(("./", "../")) and repository.resolve(argument):
        at_top = repository.top == Path.cwd().resolve()
        if at_top:
            return Place(Path(name), revision)
        return Place(repository.top / name, revision)
    return Place(Path(name), revision)


def _with_counterpart(place: Place) -> tuple[Place, Place]:
    if place.revision:
        return place, Place(place.path)
    if not place.path.is_file():
        raise InputError(f"there is no file {place.path}: check its path")
    if is_lock(place.path):
        if spec := spec_of(place.path):
            return place, Place(spec)
        raise InputError(f"no spec stands beside {place.path}: name what to compare it with")
    lock = beside(place.path, LOCK_SUFFIX)
    if not lock.exists():
        raise InputError(
            f"{place.path} has no lock: name what to compare, as in `cujspec diff HEAD {place.path}`"
        )
    return Place(lock), place


def _checked(lock: Lock) -> Side:
    lock.check_form()
    return Side.of_lock(lock)


def _spec_at(repository: Repository, commit: str, name: str, place: Place, key: Key | None) -> Side:
    """A spec may name any file of the repository, so all of that commit is laid out."""
    with tempfile.TemporaryDirectory(prefix="cujspec-") as scratch:
        tree = Path(scratch).resolve() / "tree"
        repository.export(commit, tree)
        try:
            return Side.of_suite(resolve_suite(tree / name, key))
        except CujspecError as error:
            said = str(error).replace(str(tree / "_")[:-1], f"{place.revision}:")
            lock = Place(beside(place.path, LOCK_SUFFIX), place.revision)
            raise InputError(f"{place} cannot be read; if it was locked, compare {lock}.\n{said}") from None
