import importlib.util
import shutil
import subprocess
import sys

import pytest
from lock_support import commit_all, edit, git, run, sums
from support import ROOT, write

pytestmark = [
    pytest.mark.outside,
    pytest.mark.skipif(not importlib.util.find_spec("pre_commit"), reason="pre-commit is not installed"),
]


def test_the_hooks_work_under_the_real_pre_commit(repo, monkeypatch):
    """pre-commit installs a copy of this project, and its dependencies from the package index."""
    hooks = repo.parent / "hooks"
    for name in ("src", "schemas"):
        shutil.copytree(ROOT / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, hooks)
    for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=Hooks"]):
        git(*step, cwd=hooks)
    write(
        repo / ".pre-commit-config.yaml",
        f"""
        repos:
          - repo: {hooks.as_posix()}
            rev: "{git("rev-parse", "HEAD", cwd=hooks)}"
            hooks: [{{id: cujspec-check}}, {{id: cujspec-verify}}]
        """,
    )
    spec = sums(repo / "evals")
    write(
        repo / "code.cuj.yaml",
        """
        cujspec: 1
        tasks:
          - id: a
            expected: "n = 1"
            grader: {type: tests, answer_file: a.py, files: {test_a.py: "import a\\ndef test(): assert a.n == 1"}}
        """,
    )
    commit_all()

    monkeypatch.setenv("PRE_COMMIT_HOME", str(repo.parent / "home"))
    monkeypatch.setenv("PIP_COMPILE", "0")  # Compiling scipy's modules would take most of the time.

    def pre_commit(*arguments):
        command = [sys.executable, "-m", "pre_commit", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    installed = pre_commit("install", "--install-hooks")
    if "No matching distribution" in installed.stdout:
        pytest.skip("the package index cannot be reached")
    assert installed.returncode == 0, installed.stdout
    assert "Committed" in run("lock", spec, "--commit").stdout

    edit(spec.parent / "rows.csv", "d,Nine squared?,81\n", "")
    git("add", "--all")
    dropped = pre_commit("run")
    assert dropped.returncode == 1 and "task d: removed" in dropped.stdout

    edit(spec, "expected: 2,", "expected: 2, fixtures: {good: [3]},")
    git("add", "--all")
    broken = pre_commit("run", "cujspec-check")
    assert broken.returncode == 1 and "[right-rejected]" in broken.stdout

    git("reset", "--quiet", "--hard")
    clean = pre_commit("run", "--all-files")
    assert clean.returncode == 0 and clean.stdout.count("Passed") == 2
