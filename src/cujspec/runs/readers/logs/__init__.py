"""Other tools' logs. A new kind is one module and one line in `_KINDS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.runs.readers.logs import batch, harness, inspect_ai, promptfoo
from cujspec.runs.readers.logs.files import Opening, opening_of
from cujspec.runs.readers.logs.log import Log, surveyed
from cujspec.runs.readers.logs.model import Contents, understood
from cujspec.runs.readers.source import Source
from cujspec.wording import listing, quote

# Each returns None for a file that is not of its kind.
_KINDS: tuple[Callable[[Path, Opening], Contents | None], ...] = (
    inspect_ai.contents,
    harness.contents,
    batch.contents,
    promptfoo.contents,
)


def open_log(path: Path, columns: Mapping[str, str], pick: Mapping[str, str]) -> Log | None:
    """The log, or None for any other file. Raises InputError."""
    if not path.is_file():
        return None
    with understood(path):
        opening = opening_of(path)
        for kind in _KINDS:
            if (contents := kind(path, opening)) is not None:
                return surveyed(path, contents, columns, pick)
    return None


def log_members(
    sources: Sequence[Source], pick: Mapping[str, str], planned_epochs: int, *, exploratory: bool
) -> dict[str, Data]:
    """What a run's config keeps of the logs among its sources, if they belong together."""
    logs = [source for source in sources if isinstance(source, Log)]
    require_used(pick, logs)
    if not logs:
        return {}
    for kind in ("model", "task"):
        names = {name: log.path for log in logs if (name := log.identity.get(kind))}
        if len(names) > 1:
            each = listing((f"{quote(name, 60)} in {path}" for name, path in names.items()), 3)
            raise InputError(f"the logs are not of one {kind} ({each}): score each into a run of its own")
    # An epoch that a log never reached is missing, and not unplanned.
    epochs = max(planned_epochs, *(log.facts.epochs for log in logs)) if exploratory else planned_epochs
    return {"pick": dict(pick), "logs": [asdict(log.facts) for log in logs], "epochs": epochs}


def require_used(pick: Mapping[str, str], logs: Sequence[Log]) -> None:
    kinds = sorted({kind for log in logs for kind in log.facts.picked})
    for kind in pick:
        if kind not in kinds:
            mend = f"pick among: {listing(kinds)}" if kinds else "leave out --pick"
            raise InputError(f"--pick {kind}=…: there is no {kind} to choose in what was given: {mend}")
