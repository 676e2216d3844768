"""Where results that can be made again are kept."""

import os
from pathlib import Path


def cache_folder(purpose: str) -> Path:
    """A folder in the user's cache, which may not exist yet."""
    if chosen := os.environ.get("CUJSPEC_CACHE"):
        return Path(chosen) / purpose
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base) / "cujspec" / purpose
