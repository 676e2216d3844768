"""The installed wheel under Windows CPython.

CUJSPEC_WINPYTHON names a launcher of that interpreter under Wine: `LAUNCHER --install PACKAGE…` puts
Windows wheels into it, and `LAUNCHER ARGUMENT…` runs python.exe.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from support import ROOT, cli, read_rows, write

LAUNCHER = os.environ.get("CUJSPEC_WINPYTHON")
EXAMPLES = ["agent", "bugfix", "support"]

pytestmark = [
    pytest.mark.outside,
    pytest.mark.skipif(not LAUNCHER, reason="no Windows Python: set CUJSPEC_WINPYTHON"),
]


def windows(*arguments, cwd):
    env = os.environ | {"CUJSPEC_CACHE": "cache"}
    return subprocess.run(
        [LAUNCHER, *arguments],
        cwd=cwd,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def succeeds(*arguments, cwd):
    done = windows(*arguments, cwd=cwd)
    assert done.returncode == 0, done.stdout
    return done.stdout


def statuses(run):
    return sorted(
        (row["id"], row["epoch"], row["status"], row.get("reason")) for row in read_rows(run / "status.jsonl")
    )


@pytest.fixture(scope="module", autouse=True)
def _installed(tmp_path_factory):
    # Under xdist every worker comes here, and all share one interpreter.
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "windows-wheel"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            install(folder)
            (folder / "installed").touch()


def install(folder):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True, capture_output=True
    )
    (wheel,) = folder.glob("*.whl")
    succeeds("--install", f"{wheel}[math]", "pytest", "colorama", cwd=folder)
    assert succeeds("-c", "import cujspec, sys; print(sys.platform)", cwd=folder).strip() == "win32"


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_with_crlf_gives_the_same_hash_and_verdicts(tmp_path, name):
    folder, spec = tmp_path / "a folder é", f"{name}.cuj.yaml"
    shutil.copytree(ROOT / "specs" / name, folder, ignore=shutil.ignore_patterns("__pycache__"))
    scoring = ("score", spec, "outputs.jsonl", "--exploratory", "-o")
    here = json.loads(cli("check", spec, "--format", "json", cwd=folder).stdout)
    status = cli(*scoring, tmp_path / "here", cwd=folder).returncode
    for file in folder.rglob("*"):
        if file.is_file() and b"\0" not in (content := file.read_bytes()):
            file.write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))

    succeeds("-m", "cujspec", "compile", spec, "-o", "../build", cwd=folder)
    assert here["hash"] in (tmp_path / "build/manifest.json").read_text(encoding="utf-8")
    done = windows("-m", "cujspec", *scoring, "../there", cwd=folder)
    assert done.returncode == status, done.stdout
    assert statuses(tmp_path / "there") == statuses(tmp_path / "here")


SPEC = """
cujspec: 1
name: wrapper
tasks:
  - id: greet
    prompt: Greet me.
    grader: {type: command, run: [checker, "a & b"]}
    fixtures: {good: ["héllo → you"], bad: ["héllo & echo x > pwned"]}
"""


@pytest.mark.parametrize("place", [".", "bin"], ids=["beside the spec", "on the PATH"])
def test_a_grader_that_exists_only_as_a_cmd_file(tmp_path, place):
    folder = tmp_path / "a folder"
    write(folder / "wrapper.cuj.yaml", SPEC)
    write(folder / place / "checker.cmd", '@python "%~dp0judge.py" %*\r\n@exit /b %errorlevel%\r\n')
    write(
        folder / place / "judge.py",
        "import sys\nsys.exit(sys.stdin.read() != 'héllo → you' or sys.argv[1:] != ['a & b'])",
    )
    code = """
        import os, cujspec
        os.environ["PATH"] += os.pathsep + os.path.abspath("bin")
        suite = cujspec.load("wrapper.cuj.yaml")
        print(*(suite.grade("greet", reply).status for reply in ("héllo → you", "hello")))
    """
    write(folder / "try.py", code)
    assert succeeds("try.py", cwd=folder).split()[-2:] == ["correct", "incorrect"]


def test_timeouts_kill_the_whole_tree_and_workers_work(tmp_path):
    code = """
        import psutil, sys
        from cujspec.processes.program import clean_environment, run_program
        from cujspec.processes.worker import WorkerTimeout, call_in_worker

        spawn = (
            "import subprocess, sys, time\\n"
            "print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']).pid, flush=True)\\n"
        )
        for more, timeout in (("", 120), ("time.sleep(600)", 8)):
            done = run_program(["python", "-c", spawn + more], cwd=".", env=clean_environment(), timeout=timeout)
            assert done.timed_out == bool(more), done
            if psutil.pid_exists(int(done.stdout)):
                psutil.Process(int(done.stdout)).wait(30)
        assert call_in_worker("operator:add", ("\\r\\n\\x1a", "\\n"), timeout=60, pool="p") == "\\r\\n\\x1a\\n"
        try:
            call_in_worker("time:sleep", (600,), timeout=0.2, pool="p")
        except WorkerTimeout:
            print("stopped")
    """
    write(tmp_path / "try.py", code)
    assert succeeds("try.py", cwd=tmp_path).strip() == "stopped"
