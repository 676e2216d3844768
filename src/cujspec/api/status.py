"""Looking in on a run."""

import os

from cujspec.runs.status import Standing, standing_of
from cujspec.runs.store.folder import open_run


def status(folder: str | os.PathLike[str]) -> Standing:
    """How far the run is, and whether its owner is alive. It may be called while the run is being written."""
    return standing_of(open_run(folder))
