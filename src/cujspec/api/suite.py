"""Checking a spec, and loading it to grade with."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cujspec.data import Data, as_text
from cujspec.diagnostics import Diagnostic, has_errors
from cujspec.errors import InputError, SpecError
from cujspec.proof.answers import stray_rows
from cujspec.proof.prove import Proof, prove
from cujspec.sealing import find_key
from cujspec.spec.checks import Checks
from cujspec.spec.load import Resolution, resolve
from cujspec.spec.model import Suite
from cujspec.verdict import Verdict

if TYPE_CHECKING:
    from cujspec.analysis.summary import Summary

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class ProvenSuite(Suite):
    """A suite whose graders have passed their proof."""

    warnings: tuple[Diagnostic, ...] = ()

    def grade(self, task_id: str, output: Data) -> Verdict:
        """The verdict on one output: text, JSON data, a list of chat messages, or a change to the workspace."""
        return self._checks.grade(as_text(task_id), output)

    def score(self, rows: Iterable[Mapping[str, Data]]) -> "Summary":
        """The report on rows of `id`, `output` and optionally `epoch` and `error`. Nothing is written."""
        from cujspec.api.score_rows import score_rows

        return score_rows(self, rows)

    @cached_property
    def _checks(self) -> Checks:
        return Checks(self)


@dataclass(frozen=True)
class Checked:
    """What checking a spec found."""

    path: Path
    suite: Suite | None  # None if the file could not be parsed; with errors, only its sound tasks.
    proof: Proof
    diagnostics: tuple[Diagnostic, ...]

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    def proven(self) -> ProvenSuite:
        """Raises SpecError."""
        if self.suite is None or not self.ok:
            raise SpecError(self.diagnostics)
        members = {each.name: getattr(self.suite, each.name) for each in fields(Suite)}
        return ProvenSuite(**members, warnings=self.diagnostics)

    def as_data(self) -> Data:
        spec_hash, tasks, excluded = None, [], 0
        if suite := self.suite:
            spec_hash, tasks, excluded = suite.hash or None, list(suite.tasks.values()), len(suite.exclude)
        return {
            "ok": self.ok,
            "spec": str(self.path),
            "hash": spec_hash,
            "tasks": len(tasks),
            "excluded": excluded,
            "waivers": sum(len(task.waivers) for task in tasks),
            "unproven": self.proof.unproven,
            "probes": self.proof.probes,
            "diagnostics": [each.as_data() for each in self.diagnostics],
        }


def check(
    path: AnyPath,
    *,
    key_file: AnyPath | None = None,
    run_code: bool = True,
    keep_probes: bool = False,
    jobs: int | None = None,
) -> Checked:
    """Validate a spec and prove its graders, on at most `jobs` cores.

    Faults of the spec are in the result. A file that cannot be read raises InputError.
    """
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")
    resolution = resolved(path, key_file)
    proof = Proof()
    if resolution.suite:
        proof = prove(resolution.suite, run_code=run_code, keep=keep_probes, jobs=jobs)
    return checked_of(Path(path), resolution, proof)


def resolved(path: AnyPath, key_file: AnyPath | None, *, hashed: bool = True) -> Resolution:
    return resolve(Path(path), find_key(Path(key_file) if key_file else None), hashed=hashed)


def checked_of(path: Path, resolution: Resolution, proof: Proof) -> Checked:
    stray = stray_rows(resolution.suite.tasks.values()) if resolution.suite else ()
    diagnostics = dict.fromkeys((*resolution.diagnostics, *stray, *proof.diagnostics))
    return Checked(path, resolution.suite, proof, tuple(sorted(diagnostics, key=_reading_order)))


def load(
    path: AnyPath, *, key_file: AnyPath | None = None, run_code: bool = True, jobs: int | None = None
) -> ProvenSuite:
    """The proven suite. Raises SpecError, whose `diagnostics` list every fault."""
    return check(path, key_file=key_file, run_code=run_code, jobs=jobs).proven()


def _reading_order(diagnostic: Diagnostic) -> tuple[object, ...]:
    at = diagnostic.at
    if at and at.row is not None:  # A dataset's row is listed at the spec line that causes its fault.
        at = diagnostic.cause or at
    return (diagnostic.severity != "error", (at or ())[:3])
