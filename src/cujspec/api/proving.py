"""The proof that comes before a new run. A small one leaves cores idle, so it can be made aside."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from cujspec.api.suite import checked_of, resolved
from cujspec.diagnostics import has_errors, render
from cujspec.errors import CujspecError
from cujspec.processes.forks import Errand, can_fork, core_count
from cujspec.proof.prove import Proof, prove
from cujspec.runs.options import RunOptions, StrPath, check_jobs
from cujspec.runs.selection import has_holdout
from cujspec.spec.hashing import with_hashes
from cujspec.spec.model import Suite

_MOST_TASKS_ASIDE = 10_000  # A larger proof keeps every core busy.


class Proving:
    """A spec's suite and its proof. Nothing may be written or shown of the suite's outputs before `wait`."""

    def __init__(self, spec: StrPath, folder: Path, options: RunOptions, *, aside: bool) -> None:
        """What is quick to refuse is refused before the proof."""
        check_jobs(options.jobs)
        if folder.exists():
            from cujspec.runs.store.creation import check_free

            check_free(folder, overwrite=options.overwrite)
        self.spec, self.options = spec, options
        self._resolution = resolved(spec, options.key_file, hashed=False)
        self._errand: Errand[Proof] | None = None
        suite = self._resolution.suite
        if suite and not has_errors(self._resolution.diagnostics):
            if aside and _may_be_used_unproven(suite, options):
                self._errand = Errand(lambda cancelled: prove(suite, jobs=options.jobs, cancelled=cancelled))
            self.suite = with_hashes(suite)  # The proof needs none of them.
            self._resolution = replace(self._resolution, suite=self.suite)
        if self._errand is None:
            self.suite = self._concluded(None)

    def is_running(self) -> bool:
        return self._errand is not None and self._errand.is_running()

    def wait(self) -> None:
        """Raises SpecError."""
        if self._errand is not None:
            proof = self._errand.result()
            self.close()
            self._concluded(proof)

    def close(self) -> None:
        errand, self._errand = self._errand, None
        if errand is not None:
            errand.close()

    def _concluded(self, proof: Proof | None) -> Suite:
        """With no `proof`, it is made here."""
        resolution, notify = self._resolution, self.options.notify
        if proof is None:
            proof = prove(resolution.suite, jobs=self.options.jobs) if resolution.suite else Proof()
        suite = checked_of(Path(self.spec), resolution, proof).proven()
        # Whatever the model says, one task of each pair fails.
        if conflicts := [each for each in suite.warnings if each.code == "conflicting-tasks"]:
            notify(render(conflicts))
        if codes := ", ".join(sorted({each.code for each in suite.warnings})):
            notify(f"the spec has warnings ({codes}): `cujspec check {os.fspath(self.spec)}` shows them")
        return suite


def proven(spec: StrPath, folder: Path, options: RunOptions) -> Suite:
    """The suite for a new run. Raises SpecError."""
    return Proving(spec, folder, options, aside=False).suite


@contextmanager
def proving(spec: StrPath, folder: Path, options: RunOptions) -> Iterator[Proving]:
    """The proof, perhaps still under way. A fault that it finds goes before any error of the block."""
    with closing(Proving(spec, folder, options, aside=True)) as proof:
        try:
            yield proof
        except (CujspecError, OSError):
            proof.wait()
            raise


def _may_be_used_unproven(suite: Suite, options: RunOptions) -> bool:
    """Files are read only from the run's snapshot, and a holdout is counted before it has any result."""
    has_spare_core = (options.jobs or core_count()) > 1 and len(suite.tasks) <= _MOST_TASKS_ASIDE
    needs_the_run = suite.files or has_holdout(suite) or options.scheduler
    if needs_the_run or not (has_spare_core and can_fork()):
        return False
    return all(task.only_computes for task in suite.tasks.values())
