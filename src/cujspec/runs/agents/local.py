"""What a command and a function share: they have files of their own, and run here, isolated."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cujspec import limits
from cujspec.judge.models import environment_without
from cujspec.runs.agents.isolation import Place, place_for
from cujspec.spec.hashing import file_digest
from cujspec.spec.model import Task
from cujspec.workspaces.files import write_file

_SHIPPED_BYTES = 16 * limits.MIB


@dataclass(frozen=True, kw_only=True)
class LocalAgent:
    folder: Path  # Where the command was typed.
    # The agent works elsewhere, so words that name its own files are replaced by their whole paths.
    paths: Mapping[str, Path]
    shipped: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    withheld: frozenset[str] = frozenset()  # The variables that hold the roles' keys.
    hidden: frozenset[str] = frozenset()  # Those of `paths` that are the suite's, and so are never shipped.

    starts_program = True

    def named_paths(self) -> dict[str, Path]:
        return dict(self.paths)

    def file_digests(self) -> dict[str, str]:
        """Of the files that its words name. A large one, such as weights, is known by its size."""
        digests = {}
        for name, path in self.named_paths().items():
            with suppress(OSError):  # A word that is no name, or a program that may be run and not read.
                if path.is_file():
                    size = path.stat().st_size
                    digests[name] = file_digest(path) if size <= _SHIPPED_BYTES else f"{size} bytes"
        return digests

    def portable(self) -> Self:
        files = {
            name: path for name, path in self.paths.items() if path.is_file() and name not in self.hidden
        }
        small = {name: path for name, path in files.items() if path.stat().st_size <= _SHIPPED_BYTES}
        return replace(self, shipped={name: path.read_bytes() for name, path in small.items()})

    def unpacked(self, scratch: Path | None) -> Self:
        """With the shipped files in place, where this machine lacks them."""
        paths = dict(self.paths)
        for name, content in self.shipped.items():
            if scratch and not (paths[name].is_file() and paths[name].read_bytes() == content):
                paths[name] = scratch / "agent" / Path(name).name
                while paths[name].exists():  # Two files of one name.
                    paths[name] = paths[name].parent / "_" / paths[name].name
                write_file(paths[name], content, executable=True)
        return replace(self, paths=paths, shipped={})

    def place_for(self, task: Task) -> AbstractContextManager[Place]:
        return place_for(
            task, environment_without(self.withheld), [self.folder, *self.named_paths().values()]
        )

    def cancel(self) -> None:
        """Its programs are killed by whoever stops the threads."""
