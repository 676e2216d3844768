"""Helpers that tests share."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from cujspec.cli import main

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("CUJSPEC_SHARED", ROOT.parent / "shared"))


def needs_shared(test):
    """Mark a test that reads the public data."""
    skip = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="no public data: set CUJSPEC_SHARED")
    return pytest.mark.outside(skip(test))


def cli(*args, cwd=None, env=None, stdin=""):
    """Run the real command in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "cujspec", *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def invoke(*args, cwd=".", env=None, stdin=""):
    """As `cli`, but in this process, which saves half a second of imports."""
    words = list(map(str, args))
    with chdir(cwd):
        done = CliRunner().invoke(main, words, stdin, env, catch_exceptions=False, prog_name="cujspec")
    return subprocess.CompletedProcess(words, done.exit_code, done.stdout, done.stderr)


def write(path, text):
    """Write dedented text, making the folders on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8", newline="")
    return path


def write_rows(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def read_rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
