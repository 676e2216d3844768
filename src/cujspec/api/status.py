"""Looking in on a run."""

import os

from cujspec.runs.folder import open_run
from cujspec.runs.standing import Standing, standing_of


def status(folder: str | os.PathLike[str]) -> Standing:
    """How far the run is, and whether its owner is alive. It may be called while the run is being written."""
    return standing_of(open_run(folder))
