"""The versions of what decides verdicts. A better parser can change one under the same hash."""

import sys
from collections.abc import Mapping
from functools import cache

from cujspec.graders import prose
from cujspec.graders.base import TextGrader
from cujspec.graders.registry import package_of, plugins
from cujspec.spec.model import Suite
from cujspec.version import __version__

# Any grader may read a number, apply a pattern or follow a path.
_ALWAYS = ("babel", "python-jsonpath", "regex", "text2num")


def engine_versions(suite: Suite) -> dict[str, str]:
    """Of cujspec, its reader of replies, Python, and the libraries and plug-ins that this suite's graders use."""
    graders = {id(task.grader): task.grader for task in suite.tasks.values()}
    classes = {type(part) for grader in graders.values() if grader for part in grader.walk()}
    added = {cls.type: package_of(entry) for cls in classes for entry in plugins().get(cls.type, ())}
    libraries = sorted({*_ALWAYS, *added.values(), *(name for cls in classes for name in cls.libraries)})
    # Python's minor version fixes the Unicode tables and the syntax that graders read by.
    versions = {"cujspec": __version__, "python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    if any(issubclass(cls, TextGrader) for cls in classes):
        versions["reader"] = prose.VERSION
    versions |= {name: version for name in libraries if (version := _installed(name))}
    # So that it shows if another package takes the type over.
    return versions | {f"type {name}": added[name] for name in sorted(added)}


def engine_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Each version that differs, as "babel 2.14.0 → 2.15.0"."""
    if old and "reader" in new:
        old = {**old, "reader": old.get("reader", "1")}  # The first reader was not recorded.
    return [f"{name} {old[name]} → {new[name]}" for name in old if new.get(name, old[name]) != old[name]]


@cache
def _installed(name: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
