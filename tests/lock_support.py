"""Helpers for the tests of locks: a small spec, a real repository, and the command in this process."""

import os
import subprocess

import pytest
from click.testing import CliRunner
from support import write

from cujspec.cli import main

SPEC = """
cujspec: 1
name: sums
graders:
  amount: {type: number, tolerance: {abs: 0.005}}
tasks:
  - {id: a, lane: easy, prompt: "One plus one?", expected: 2, grader: amount}
  - {id: b, lane: easy, prompt: "Two plus two?", expected: 4, grader: amount}
  - {from: rows.csv, lane: hard, grader: amount}
plan: {baseline: 0.7}
gates:
  - {name: ship, min: 0.9}
"""
ROWS = "id,prompt,expected\nc,Six times seven?,42\nd,Nine squared?,81\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder, where git has an author and none of the developer's settings."""
    settings = write(tmp_path / "gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


@pytest.fixture
def repo(folder):
    git("init", "--quiet", "--initial-branch=main")
    return folder


def git(*arguments, cwd=None):
    command = ["git", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=True).stdout.strip()


def commit_all(message="Change"):
    git("add", "--all")
    git("commit", "--quiet", "--message", message)
    return git("rev-parse", "HEAD")


def sums(where, name="sums.cuj.yaml"):
    write(where / "rows.csv", ROWS)
    return write(where / name, SPEC)


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code in (status if isinstance(status, tuple) else (status,)), result.output
    return result
