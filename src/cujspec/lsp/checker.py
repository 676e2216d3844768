"""Checking the open specs in the background, so that the server keeps answering."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pygls.workspace import PositionCodec

from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import CujspecError
from cujspec.lock.names import LOCK_SUFFIX, beside
from cujspec.lsp.problems import PROVING, Problem, problems
from cujspec.lsp.texts import Texts
from cujspec.lsp.weakening import weakenings
from cujspec.packed import kind_of
from cujspec.proof.cache import ProofCache
from cujspec.proof.prove import Cancelled, prove
from cujspec.spec.dataset_files import YAML_SUFFIXES
from cujspec.spec.document import SHARED_SECTIONS, only_shares
from cujspec.spec.load import Resolution, resolve
from cujspec.spec.unsaved import reading_from, real_path
from cujspec.workspaces.pauses import pausing_with

_SPEC_SUFFIXES = (".cuj.yaml", ".cuj.yml", ".cuj.json")
_FOLDERS_SEARCHED = 3  # For the specs that read a file: its own, and those above.
_PATIENCE_SECONDS = 1.0  # After this, what is known is shown while the proof goes on.


@dataclass(eq=False)
class Spec:
    path: Path  # As it was opened, since its own paths are relative to that.
    reads: set[Path] = field(default_factory=set)  # Its own file, its includes and its datasets.
    watches: set[Path] = field(default_factory=set)  # Its lock, and every other file that it names.
    lacks_a_file: bool = False
    latest: tuple[Texts, Resolution] | None = None
    problems: dict[Path, list[Problem]] = field(default_factory=dict)

    @cached_property
    def cache(self) -> ProofCache:
        """The one that `check` uses, so that each finds the other's work done."""
        return ProofCache.of_spec(self.path)


class Checker:
    """The editor's files, and a thread that checks each spec that an edit touches."""

    def __init__(
        self, codec: PositionCodec, run_code: bool, publish: Callable[[str, int | None, list[Problem]], None]
    ) -> None:
        self.run_code, self._codec, self._publish = run_code, codec, publish
        self.texts = Texts({}, {}, codec)
        self._uris: dict[Path, str] = {}
        self._versions: dict[Path, int] = {}  # Of the open files.
        self._specs: dict[Path, Spec] = {}
        self._waiting: dict[Spec, None] = {}  # Those that changed since their last check began.
        self._interrupted: dict[Spec, None] = {}  # Their proofs go on when nothing else waits.
        self._unclaimed: dict[Path, None] = {}  # Files whose specs are yet to be found.
        self._changed = threading.Condition()
        self._stopped = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def edit(self, given: Path, uri: str, source: str, version: int) -> None:
        """A file was opened or changed."""
        path = real_path(given)
        with self._changed:
            self._uris = self._uris | {path: uri}
            self.texts = Texts({**self.texts.unsaved, path: source}, self._uris, self._codec)
            readers = self._readers(path)
            if path not in self._versions or (not readers and _is_spec(given, self.texts)):
                self._unclaimed[given] = None
            self._versions[path] = version
            self._queue(readers)

    def close(self, given: Path) -> None:
        path = real_path(given)
        with self._changed:
            self._versions.pop(path, None)
            unsaved = {each: text for each, text in self.texts.unsaved.items() if each != path}
            self.texts = Texts(unsaved, self._uris, self._codec)
            self._queue(self._readers(path))

    def saved(self, given: Path, *, is_new: bool = False) -> None:
        """A file changed on disk."""
        path = real_path(given)
        with self._changed:
            touched = [
                spec
                for spec in self._specs.values()
                if path in spec.watches or (is_new and spec.lacks_a_file)
                if path not in spec.reads or path not in self._versions
            ]
            if touched:
                self.texts = Texts(self.texts.unsaved, self._uris, self._codec)
                self._queue(touched)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join(_PATIENCE_SECONDS)

    def spec_of(self, given: Path) -> Spec | None:
        """The spec that reads the file, which may be the file itself."""
        path = real_path(given)
        with self._changed:
            spec = self._specs.get(path) or next(iter(self._readers(path)), None)
        return spec or (Spec(given) if _is_spec(given, self.texts) else None)

    def is_spec_text(self, given: Path) -> bool:
        """Whether the file is a spec or an include, and not a dataset or any other."""
        return _is_spec(given, self.texts) or (
            self.spec_of(given) is not None and _has_key(given, self.texts, SHARED_SECTIONS)
        )

    def problems_in(self, path: Path) -> list[Problem]:
        """None of a spec that has been edited since."""
        with self._changed:
            checked = [spec for spec in self._specs.values() if spec.latest and spec not in self._waiting]
            return _distinct(each for spec in checked for each in spec.problems.get(path, ()))

    def resolution(self, spec: Spec, texts: Texts) -> Resolution:
        if (latest := spec.latest) and latest[0] is texts:
            return latest[1]
        try:
            return _resolved(spec.path, texts, lambda: self._stopped or self.texts is not texts)[0]
        except Cancelled:
            return Resolution(None, ())

    def _readers(self, path: Path) -> list[Spec]:
        return [spec for spec in self._specs.values() if path in spec.reads]

    def _queue(self, specs: Iterable[Spec]) -> None:
        for spec in specs:
            spec.latest, self._waiting[spec] = None, None
            self._interrupted.pop(spec, None)
        self._changed.notify()

    def _has_news(self) -> bool:
        return bool(self._stopped or self._unclaimed or self._waiting)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._has_news() or self._interrupted)
                if self._stopped:
                    return
                texts, opened, spec = self.texts, None, None
                if self._unclaimed:
                    del self._unclaimed[opened := next(iter(self._unclaimed))]
                else:
                    line = self._waiting or self._interrupted
                    del line[spec := next(iter(line))]
            try:
                if opened:
                    self._claim(opened, texts)
                elif spec:
                    self._check(spec, texts)
            except Cancelled:  # What is proven stays proven, and the rest has its turn again.
                with self._changed:
                    if spec and spec not in self._waiting:
                        self._interrupted[spec] = None
            except Exception as error:  # One spec's fault must not end the checks of every other.
                logging.getLogger(__name__).exception("a check failed")
                if spec:
                    message = f"the check broke off: {type(error).__name__}: {error}"
                    fault = Diagnostic("check-failed", message, "`cujspec check` says more")
                    self._show(spec, texts, None, [fault])

    def _claim(self, opened: Path, texts: Texts) -> None:
        """Find the specs to check for a file that was opened: itself, or those nearby that read it."""
        path = real_path(opened)
        is_spec, owners = _is_spec(opened, texts), []
        if not is_spec or _only_shares(opened, texts):
            folders = opened.parents[:_FOLDERS_SEARCHED]
            nearby = (each for folder in folders for end in _SPEC_SUFFIXES for each in folder.glob(f"*{end}"))
            owners = [each for each in nearby if each != opened and path in _resolved(each, texts)[1]]
        with self._changed:
            if is_spec and not owners and not self._readers(path):
                owners = [opened]
            for owner in owners:
                own = real_path(owner)
                if own not in self._specs:
                    self._specs[own] = Spec(owner, {own, path})
                    self._queue([self._specs[own]])

    def _check(self, spec: Spec, texts: Texts) -> None:
        """Raises Cancelled."""
        if spec.reads.isdisjoint(texts.unsaved):
            self._drop(spec)
            return
        resolution, reads = _resolved(spec.path, texts, lambda: self._stopped or spec in self._waiting)
        faults, suite = list(resolution.diagnostics), resolution.suite
        with self._changed:
            # While it does not parse, it names no file, and those that it had are not let go.
            spec.reads = reads | (set() if suite else spec.reads)
            if any(texts.unsaved.get(path) != self.texts.unsaved.get(path) for path in spec.reads):
                self._queue([spec])
        named = (*(suite.sources if suite else ()), beside(spec.path, LOCK_SUFFIX))
        spec.watches = reads | set(map(real_path, named))
        spec.lacks_a_file = any(each.code == "missing-file" for each in faults)
        if suite and not suite.tasks and _only_shares(spec.path, texts):
            faults = [each for each in faults if not _is_only_for_a_spec(each)]
        faults += weakenings(resolution)
        patience = time.monotonic() + _PATIENCE_SECONDS

        def cancelled() -> bool:
            nonlocal patience
            if time.monotonic() > patience:
                patience = float("inf")
                self._show(spec, texts, resolution, [*faults, PROVING])
            return self._has_news()

        if suite and spec not in self._waiting:
            faults += prove(suite, run_code=self.run_code, cache=spec.cache, cancelled=cancelled).diagnostics
        self._show(spec, texts, resolution, faults)

    def _show(
        self, spec: Spec, texts: Texts, resolution: Resolution | None, faults: list[Diagnostic]
    ) -> None:
        found = problems(faults, Location(str(spec.path)), texts)
        with self._changed:
            if spec not in self._waiting:
                spec.latest = (texts, resolution) if resolution else None
                self._replace_problems(spec, found)

    def _drop(self, spec: Spec) -> None:
        with self._changed:
            if spec not in self._waiting:
                self._specs = {path: each for path, each in self._specs.items() if each is not spec}
                self._replace_problems(spec, {})

    def _replace_problems(self, spec: Spec, found: dict[Path, list[Problem]]) -> None:
        """The spec's own file goes last, so that its diagnostics mark the end of a check."""
        paths, spec.problems = {*spec.problems, *found}, found
        for path in sorted(paths, key=real_path(spec.path).__eq__):
            every = (each for other in self._specs.values() for each in other.problems.get(path, ()))
            self._publish(self.texts.uri(path), self._versions.get(path), _distinct(every))


def _is_spec(path: Path, texts: Texts) -> bool:
    return path.name.lower().endswith(_SPEC_SUFFIXES) or _has_key(path, texts, ["cujspec"])


def _has_key(path: Path, texts: Texts, keys: Iterable[str]) -> bool:
    openings = tuple(f"{key}:" for key in keys)
    is_yaml = kind_of(path) in YAML_SUFFIXES
    return is_yaml and any(line.startswith(openings) for line in texts[real_path(path)].lines)


def _resolved(
    path: Path, texts: Texts, is_stale: Callable[[], bool] = lambda: False
) -> tuple[Resolution, set[Path]]:
    """With no key, so that no sealed text is ever in this process. Raises Cancelled."""

    def pause() -> None:
        if is_stale():
            raise Cancelled

    with reading_from(texts.unsaved) as reads, pausing_with(pause):
        try:
            return resolve(path, hashed=False), reads
        except (CujspecError, OSError) as error:
            return Resolution(None, (Diagnostic("missing-file", str(error), at=Location(str(path))),)), reads


def _only_shares(path: Path, texts: Texts) -> bool:
    with reading_from(texts.unsaved):
        try:
            return only_shares(path)
        except CujspecError:
            return False


def _is_only_for_a_spec(fault: Diagnostic) -> bool:
    """Whether it is no fault in a file that is there to be included."""
    return fault.code in ("no-tasks", "unused-grader") or "needs `cujspec`" in fault.message


def _distinct(found: Iterable[Problem]) -> list[Problem]:
    """Two specs find the same fault in a file that they share."""
    return list({(str(each.shown.range), each.shown.message): each for each in found}.values())
