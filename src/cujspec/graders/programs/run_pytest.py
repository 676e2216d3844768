"""The script behind the default `run` of the `tests` grader: pytest, started cheaply.

The report's path comes on standard input, so that it is in neither the arguments nor the environment.
"""

import gc
import os
import sys

_UNUSED = ("cacheprovider", "stepwise", "pastebin", "faulthandler", "setuponly", "setupplan")


def main() -> None:
    gc.disable()
    report = sys.stdin.read()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        import pytest
    except ImportError:
        sys.exit(f"pytest is not installed for {sys.executable}: run `pip install pytest`, or set `run`")
    gc.freeze()
    gc.enable()
    # Only now, so that no file of the submission can stand in for pytest.
    sys.path.insert(0, os.getcwd())  # noqa: PTH109
    # Without -s, pytest would keep all that an endless loop prints.
    options = ["-q", "-s", "--tb=short", "--rootdir=.", "--confcutdir=.", f"--junitxml={report}"]
    status = pytest.main([*options, *sys.argv[1:], *(f"-pno:{name}" for name in _UNUSED)])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # A thread that the submission left running must not hold up its verdict.


if __name__ == "__main__":
    main()
