"""The environment variables that child processes get."""

import os
import re
from collections.abc import Iterable, Mapping

_KEY = "CUJSPEC_KEY"
A_KEY = re.compile("cujspec-key-[0-9a-f]{72}")  # CI may hold it under another name too.

# Where programs and their libraries are, and how the user's system is laid out. None is a secret.
_HARMLESS = frozenset(
    """
    PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE TZ TMPDIR TEMP TMP
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYTHONHOME PYTHONUSERBASE
    NODE_PATH JAVA_HOME GOROOT GOPATH GOCACHE CARGO_HOME RUSTUP_HOME DOTNET_ROOT PYENV_ROOT PYENV_VERSION
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE OS
    """.split()  # noqa: SIM905
)
# One output must get one verdict, whatever the code page and from run to run.
_FIXED = {"PYTHONUTF8": "1", "PYTHONHASHSEED": "0", "NO_COLOR": "1"}


def clean_environment(passed_names: Iterable[str] = ()) -> dict[str, str]:
    """For graders: what programs need in order to run, and the named variables that are set."""
    kept = {name: value for name, value in os.environ.items() if name in _HARMLESS}
    passed = {name: os.environ[name] for name in passed_names if name in os.environ}
    return without_key(kept | _FIXED | passed)


def caller_environment() -> dict[str, str]:
    """For agents and judges: everything but the holdout's key. Python children talk UTF-8."""
    return without_key({"PYTHONIOENCODING": "utf-8", **os.environ})


def without_key(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.upper() != _KEY and not A_KEY.search(value)}
