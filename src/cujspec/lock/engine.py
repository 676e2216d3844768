"""The versions of what decides verdicts. A better parser can change one under the same hash."""

import sys
from collections.abc import Mapping
from functools import cache

from cujspec.spec.model import Suite
from cujspec.version import __version__

# Any grader may read a number, apply a pattern or follow a path.
_ALWAYS = ("babel", "python-jsonpath", "regex", "text2num")
_BY_TYPE = {
    "math": ("mpmath",),
    "schema": ("jsonschema",),
    "tests": ("pytest",),
    "inspect": ("inspect-ai",),
}


def engine_versions(suite: Suite) -> dict[str, str]:
    """Of cujspec, Python, and the installed libraries that this suite's graders use."""
    graders = {id(task.grader): task.grader for task in suite.tasks.values()}
    types = {part.type for grader in graders.values() if grader for part in grader.walk()}
    libraries = sorted({*_ALWAYS, *(name for each in types for name in _BY_TYPE.get(each, ()))})
    # Python's minor version fixes the Unicode tables and the syntax that graders read by.
    own = {"cujspec": __version__, "python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    return own | {name: version for name in libraries if (version := _installed(name))}


def engine_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Each version that differs, as "babel 2.14.0 → 2.15.0"."""
    return [f"{name} {old[name]} → {new[name]}" for name in old if new.get(name, old[name]) != old[name]]


@cache
def _installed(name: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
