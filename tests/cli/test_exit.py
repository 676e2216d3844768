"""The program leaves without Python's own clean-up, and must lose nothing by it."""

import subprocess
import sys

import pytest
from support import write


@pytest.mark.parametrize("status", [0, 1, 3])
def test_buffered_text_exit_handlers_and_the_status_all_survive(tmp_path, status):
    script = f"""
        import atexit, sys
        from cujspec import __main__, cli

        def main(**_):
            atexit.register(print, "last", end="")
            print("first", end=" ")
            sys.exit({status})

        cli.main = main
        __main__.run()
    """
    # -E, so that PYTHONUNBUFFERED cannot hide a lost buffer.
    done = subprocess.run([sys.executable, "-E", write(tmp_path / "s.py", script)], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (status, b"first last", b"")
