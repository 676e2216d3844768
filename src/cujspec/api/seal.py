"""`keygen`, `seal` and `unseal`: keeping a holdout beside its spec, unread."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cujspec import limits
from cujspec.errors import CujspecError, InputError, SpecError
from cujspec.lock.git import find_repository, literal
from cujspec.packed import full_suffix
from cujspec.sealing import KEY_VARIABLE, SEALED_SUFFIX, Key, find_key, open_sealed, sealed_bytes


@dataclass(frozen=True)
class Saved:
    path: Path
    written: bool  # False if the file held this already.
    warnings: tuple[str, ...] = ()
    rows: int | None = None


def keygen() -> str:
    """A new key, as CUJSPEC_KEY and a key file hold it."""
    return Key.generate().reveal()


def save_new_key(path: Path) -> Saved:
    if os.path.lexists(path):
        raise CujspecError(f"{path} exists, and a key is never overwritten: choose another name")
    _save(path, f"{keygen()}\n".encode("ascii"), private=True, force=False)
    return Saved(path, True, kept_from_git(path, "the key"))


def seal(
    file: str | Path,
    output: str | Path | None = None,
    *,
    key_file: Path | None = None,
    force: bool = False,
    header: Sequence[str] = (),
    rows: str | None = None,
) -> Saved:
    """Encrypt a dataset, by default as NAME.sealed beside it. The plain file is left alone.

    `header` and `rows` are its entry's `columns` and `rows`, and serve only to check the file.
    """
    path, key = Path(file), _needed_key(key_file)
    suffix = full_suffix(path)
    target = Path(output or path.with_name(path.name[: len(path.name) - len(suffix)] + SEALED_SUFFIX))
    if path.suffix.lower() == SEALED_SUFFIX:
        raise InputError(f"{path} is sealed already: to change its key, `cujspec unseal` it first")
    if target.suffix.lower() != SEALED_SUFFIX:
        raise InputError(f"a spec knows a sealed file by its name: end {target} with {SEALED_SUFFIX}")
    if not path.is_file():
        raise InputError(f"there is no file {path}: check its path")
    if path.stat().st_size > limits.SEALED_BYTES:
        raise InputError(f"{path} is over {limits.SEALED_BYTES // limits.MIB:,} MiB: split it")
    content = path.read_bytes()
    number = _count_rows(path, content, header, rows)
    written = _save(target, sealed_bytes(key, suffix, content), private=False, force=force)
    warnings = kept_from_git(path, "the plain holdout") + (
        kept_from_git(key.file, "the key") if key.file else ()
    )
    return Saved(target, written, warnings, number)


def unsealed(file: str | Path, *, key_file: Path | None = None) -> tuple[str, bytes]:
    """The suffix and the bytes of the dataset that was sealed."""
    return open_sealed(Path(file), _needed_key(key_file))


def unseal(
    file: str | Path, output: str | Path | None = None, *, key_file: Path | None = None, force: bool = False
) -> Saved:
    """Decrypt a sealed dataset, by default beside it under the suffix that it had."""
    suffix, content = unsealed(file, key_file=key_file)
    target = Path(output or Path(file).with_suffix(suffix))
    if target.suffix.lower() == SEALED_SUFFIX:
        raise InputError(f"{target} would hold plain text under a sealed file's name: end it with {suffix}")
    written = _save(target, content, private=True, force=force)
    renamed = () if full_suffix(target) == suffix else (f"{target} holds the rows of a {suffix} file",)
    return Saved(target, written, (*renamed, *kept_from_git(target, "the plain holdout")))


def _needed_key(key_file: Path | None) -> Key:
    key = find_key(key_file)
    if key is None:
        raise InputError(
            f"there is no key: set {KEY_VARIABLE} or pass --key-file; `cujspec keygen` makes one"
        )
    return key


def _count_rows(path: Path, content: bytes, header: Sequence[str], nested: str | None) -> int:
    """A fault is easier to find now than once the rows are sealed."""
    from cujspec.spec.dataset_files import dataset_rows
    from cujspec.spec.datasets import COLUMN_KEYS
    from cujspec.spec.layout import Layout

    layout = Layout(columns=tuple(header), rows=nested).checked()
    try:
        rows = sum(1 for _ in dataset_rows(path, COLUMN_KEYS, [], content, layout))
    except SpecError as error:  # Its usual form would quote the line.
        fault = error.diagnostics[0]
        raise InputError(f"{fault.at}: {fault.message}: {fault.mend}") from None
    if not rows:
        raise InputError(f"{path} has no rows, so there is nothing to seal")
    return rows


def _save(path: Path, content: bytes, *, private: bool, force: bool) -> bool:
    """Write in one step, and say whether there was anything to write."""
    if path.exists():
        held = path.read_bytes()
        if content == held or (not private and content == held.replace(b"\r\n", b"\n")):
            return False
        if not force:
            raise CujspecError(f"{path} exists and holds something else: pass --force to replace it")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        mode = 0o600 if private else 0o666
        with open(draft, "wb", opener=lambda name, how: os.open(name, how, mode)) as file:
            file.write(content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror})") from None
    finally:
        draft.unlink(missing_ok=True)
    return True


def kept_from_git(path: Path, what: str) -> tuple[str, ...]:
    """Keep git from taking the file in. A warning if git holds it, once held it, or would still take it in."""
    repository = find_repository(path.parent)
    name = repository and repository.name_of(path)
    if not repository or not name:
        return ()
    edits = repository.edits(literal(name))
    lasting = f"commit {edits[0].commit[:12]} shows {what} to whoever has the history" if edits else ""
    if repository.names("ls-files", "-z", "--", literal(name)):
        mend = f"{path} is tracked by git: run `git rm --cached {path}` and add it to .gitignore"
        if lasting:
            mend += f"; even then, {lasting}"
        return (mend,)
    exposed = bool(repository.uncommitted(literal(name)))
    if exposed:
        with suppress(OSError):
            repository.ignore(name)
    if lasting:
        return (f"{path} was once tracked by git: {lasting}",)
    if repository.uncommitted(literal(name)):
        return (f"git does not ignore {path}, which holds {what}: add it to .gitignore, or move it away",)
    if exposed:
        return (f"{path} holds {what}, so it was added to .git/info/exclude: git ignores it in this clone",)
    return ()
