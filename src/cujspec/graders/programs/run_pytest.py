"""The script behind the default `run` of the `tests` grader: pytest, started cheaply.

Its arguments name plugins. The report's path comes on standard input, so that it is in neither the arguments
nor the environment.
"""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

_UNUSED = ("cacheprovider", "stepwise", "pastebin", "faulthandler", "setuponly", "setupplan")
_LOADED_LATE = ("pytest", "unittest", "pdb", "_pytest._argcomplete")
# Their frames say nothing of a submission, and showing one costs parsing its file: half a second in all.
_HIDDEN = """
    importlib _pytest.python _pytest.pathlib _pytest.assertion.rewrite _pytest.logging _pytest.terminal
    pluggy._manager pluggy._caller pluggy._hooks
"""


def warm_up() -> None:
    """Load what every run needs, for a process that then forks for each. Nothing of pytest's is run."""
    gc.disable()
    with suppress(ImportError, AttributeError):  # `main` says what is missing.
        for plugin in import_module("_pytest.config").default_plugins:
            import_module(f"_pytest.{plugin}")
        for name in _LOADED_LATE:
            import_module(name)
    gc.freeze()


def main() -> None:
    gc.disable()
    report = sys.stdin.read()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        import pytest
    except ImportError:
        sys.exit(f"pytest is not installed for {sys.executable}: run `pip install pytest`, or set `run`")
    # As modules: for a name, pytest would search every installed package.
    plugins = list(map(import_module, sys.argv[1:]))
    for name in filter(sys.modules.__contains__, _HIDDEN.split()):
        vars(sys.modules[name])["__tracebackhide__"] = True
    gc.freeze()
    gc.enable()
    # Only now, so that no file of the submission can stand in for pytest.
    sys.path.insert(0, os.getcwd())  # noqa: PTH109
    # Without -s, pytest would keep all that an endless loop prints.
    options = ["-q", "-s", "--tb=short", "--rootdir=.", "--confcutdir=.", f"--junitxml={report}"]
    status = pytest.main([*options, *(f"-pno:{name}" for name in _UNUSED)], plugins)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # A thread that the submission left running must not hold up its verdict.


if __name__ == "__main__":
    main()
