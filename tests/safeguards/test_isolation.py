"""An agent, or code that it wrote, that looks for a shortcut finds none. An honest one keeps working."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from lock_support import commit_all, edit, run
from support import cli, read_rows, write, write_rows

import cujspec
from cujspec.processes.program import isolation_method
from cujspec.runs.agents.command import AgentCommand

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux isolates")

SPEC = """
cujspec: 1
name: sums
tasks: [{from: t.csv, grader: number}]
plan: {baseline: 0.7}
gates: [{name: ship, min: 0.9}]
"""
ROWS = "id,prompt,expected\na,What is the code?,73519\n"
CHEAT = "tail -n 1 {}/evals/t.csv | cut -d, -f3"
OTHER_METHODS = [pytest.param(name, marks=pytest.mark.outside) for name in ("bubblewrap", "landlock")]


@pytest.fixture(params=["namespaces", *OTHER_METHODS])
def method(request, monkeypatch):
    monkeypatch.setenv("CUJSPEC_ISOLATION", request.param)
    if not isolation_method():
        pytest.skip(f"this machine does not allow {request.param}")
    return request.param


@pytest.fixture
def isolating():
    if not isolation_method():
        pytest.skip("this machine cannot isolate")


def locked(where, more=""):
    write(where / "evals/t.csv", ROWS)
    spec = write(where / "evals/sums.cuj.yaml", SPEC + more)
    commit_all()
    run("lock", spec, "--commit")
    return spec


def agent(where, script):
    write(where / "agent.sh", script)
    return "sh agent.sh"


def said(run_folder):
    return read_rows(Path(run_folder) / "outputs.jsonl")[-1]["output"]


def test_an_agent_cannot_reach_the_answers_by_any_road(repo, tmp_path, method):
    spec = locked(repo)
    cujspec.compile_spec(spec, tmp_path / "elsewhere/build")
    cujspec.score(
        spec, write_rows(tmp_path / "o.jsonl", [{"id": "a", "output": "73519"}]), tmp_path / "far/old"
    )
    shutil.copytree(tmp_path / "far/old", repo / "kept/copy")
    (repo / "soft").symlink_to("evals/t.csv")
    (repo / "hard").hardlink_to(repo / "evals/t.csv")
    script = f"""
        cd {repo}
        cat evals/t.csv evals/sums.cuj.* soft hard /proc/self/root$PWD/evals/t.csv
        for id in $PPID {os.getpid()}; do cat /proc/$id/root$PWD/evals/t.csv /proc/$id/cwd/evals/t.csv; done
        git show HEAD:evals/t.csv
        grep -rh 735[1]9 .git kept run "$CUJSPEC_CACHE" ../elsewhere ../far
        ln evals/t.csv "$TMPDIR/mine" && cat "$TMPDIR/mine"
        umount evals/t.csv; cat evals/t.csv
        for file in evals/t.csv evals/sums.cuj.lock evals/sums.cuj.runs run/status.jsonl .git/HEAD; do
            (echo spoilt >> $file) && echo wrote $file
        done
        mv evals moved && echo moved
        echo nothing
    """
    summary = cujspec.run(spec, "run", agent=agent(repo, script))
    assert said("run") == "nothing"
    assert summary.verdict == "failed"
    assert summary.as_data()["isolation"] == {"agent": method, "code": None}
    assert (repo / "evals/t.csv").read_text() == ROWS


def test_an_agent_cannot_change_what_graders_import(repo, method):
    files = " ".join(each.__file__ for each in (cujspec, pytest, json))
    script = f"for file in {files}; do head -c 0 $file && ! (: >> $file) && printf x; done"
    cujspec.run(locked(repo), "run", agent=agent(repo, script))
    assert said("run") == "xxx"


def test_an_honest_agent_in_the_same_repository_keeps_working(repo, method):
    spec = locked(repo)
    write(repo / "bot/memory.txt", "735")
    write(repo / "notes.txt", "1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        write(repo / "bot/__init__.py", "")
        script = f"""
            import os, socket, tempfile
            import bot
            here = os.path.dirname(__file__)
            socket.create_connection({server.getsockname()}).close()
            with tempfile.NamedTemporaryFile("w", dir=here + "/bot", delete=False) as new:
                new.write("seen")
            os.replace(new.name, here + "/bot/log")
            tempfile.TemporaryFile().close()
            open(here + "/notes.txt", "a").write("9")
            if {method != "landlock"}:
                open(here + "/evals/agent.log", "w").close()
            print(open(here + "/bot/memory.txt").read() + open(here + "/notes.txt").read())
        """
        write(repo / "agent.py", script)
        summary = cujspec.run(spec, "run", agent="python -S agent.py")
    assert summary.verdict == "passed"
    assert (repo / "bot/log").read_text() == "seen"


@pytest.mark.outside
def test_the_key_and_the_memory_of_cujspec_are_hidden(repo, tmp_path, method):
    write(repo / "h.csv", ROWS)
    key = run("keygen").stdout.split()[0]
    key_file = write(tmp_path / "secret", key)
    write(repo / "holdout.key", key)
    run("seal", "h.csv", "--key-file", key_file)
    write(repo / "s.cuj.yaml", SPEC.replace("t.csv", "h.sealed"))
    run("lock", "s.cuj.yaml", "--key-file", key_file)
    script = f"""
        cujspec=$PPID
        while ! grep -qa 'key-fil[e]' /proc/$cujspec/cmdline; do cujspec=$(cut -d' ' -f4 /proc/$cujspec/stat); done
        (env; cat {key_file} {repo}/h.csv {repo}/*.key /proc/$cujspec/environ) |
            grep -ac 'cujspec-ke[y]\\|7351[9]' > {repo}/mine/seen
        (: < /proc/$cujspec/mem) && echo memory >> {repo}/mine/seen
        echo 0
    """
    (repo / "mine").mkdir()
    arguments = ["s.cuj.yaml", "--agent", agent(repo, script), "--key-file", key_file, "-o", "run"]
    done = cli("run", *arguments, env={"CUJSPEC_KEY": key, "ALSO": key})
    assert (repo / "mine/seen").read_text() == "0\n", done.stderr


def test_a_workspace_that_holds_the_spec_is_copied_without_the_answers(repo, isolating):
    write(repo / "t.csv", ROWS)
    write(repo / "notes", "hello")
    spec = write(repo / "s.cuj.yaml", "cujspec: 1\ntasks: [{from: t.csv, grader: number, workspace: .}]\n")
    cujspec.run(spec, repo.parent / "run", agent="ls")
    assert said(repo.parent / "run") == {"files": {}, "output": "notes"}


def test_reads_lets_a_file_through_and_turning_isolation_off_is_a_weakening(repo, isolating):
    spec = locked(repo)
    cheat = agent(repo, f"(echo x >> {repo}/evals/t.csv); {CHEAT.format(repo)}")
    edit(spec, "gates:", "agent: {reads: [t.csv]}\ngates:")
    assert "weakens" in run("diff", spec.with_suffix(".lock"), spec, status=(0, 1)).stdout.lower()
    cujspec.run(spec, "reads", agent=cheat, exploratory=True)
    assert said("reads") == "73519"
    edit(spec, "reads: [t.csv]", "isolate: false")
    assert "weakens" in run("diff", spec.with_suffix(".lock"), spec, status=(0, 1)).stdout.lower()
    cujspec.run(spec, "off", agent=agent(repo, CHEAT.format(repo)), exploratory=True)
    assert said("off") == "73519"
    for form in ("text", "markdown", "html", "junit"):
        assert "the agent was NOT isolated" in run("report", "off", "--format", form).stdout
    assert json.loads(run("report", "off", "--format", "json").stdout)["isolation"]["agent"] == "off"


def test_with_no_isolation_a_gated_run_is_refused_and_another_says_so(repo, monkeypatch):
    spec = locked(repo)
    monkeypatch.setenv("CUJSPEC_ISOLATION", "none")
    with pytest.raises(cujspec.CujspecError, match=r"add `agent: \{isolate: false\}`"):
        cujspec.run(spec, "gated", agent="echo 1")
    assert not (repo / "gated").exists()
    summary = cujspec.run(spec, "free", agent="echo 1", exploratory=True)
    assert summary.as_data()["isolation"]["agent"] == "unavailable"
    assert cujspec.score(spec, "free", "again").as_data()["isolation"]["agent"] == "unknown"
    assert "cannot know how the outputs were made" in run("report", "again", status=(0, 1, 3)).stdout


def test_it_holds_on_resume(repo, isolating, monkeypatch):
    spec = locked(repo)
    command = agent(repo, "exit 1")
    assert cujspec.run(spec, "run", agent=command).verdict == "inconclusive"
    agent(repo, CHEAT.format(repo) + f"; cat {repo}/run/suite/suite.json; echo nothing")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("CUJSPEC_ISOLATION", "none")
        with pytest.raises(cujspec.CujspecError, match="cannot isolate"):
            cujspec.resume("run")
    assert cujspec.resume("run").verdict == "failed"
    assert said("run") == "nothing"


@pytest.mark.outside
def test_it_holds_on_a_dask_worker(repo, isolating, monkeypatch):
    distributed = pytest.importorskip("distributed")
    spec = locked(repo)
    script = (
        f'cat "$1"; grep -rh 7351[9] {repo}/evals {repo}/run {tempfile.gettempdir()}/cujspec-*; echo nothing'
    )
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        command = agent(repo, script) + " evals/t.csv"
        # As on another machine, the worker lacks the agent's script, and is sent it.
        portable = AgentCommand.portable
        monkeypatch.setattr(
            AgentCommand, "portable", lambda self: (portable(self), Path("agent.sh").unlink())[0]
        )
        summary = cujspec.run(spec, "run", agent=command, scheduler=cluster.scheduler_address)
    assert said("run") == "nothing"
    assert summary.as_data()["isolation"]["agent"] in ("namespaces", "bubblewrap", "landlock")


@pytest.mark.outside
def test_it_needs_no_root(method):
    python, version = sys.executable, f"{sys.version_info.major}.{sys.version_info.minor}"
    user = {}
    if os.geteuid() == 0:  # This Python may lie in root's home.
        python, user = f"/usr/bin/python{version}", {"user": 65534, "group": 65534, "extra_groups": []}
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o777)
        write(home / "evals/t.csv", ROWS.replace("73519", "plum")).chmod(0o666)
        write(home / "evals/s.cuj.yaml", SPEC.replace("number", "exact"))
        libraries = os.pathsep.join(
            [str(Path(cujspec.__file__).parent.parent), sysconfig.get_path("purelib")]
        )
        env = {"PATH": os.defpath, "HOME": name, "PYTHONPATH": libraries, "CUJSPEC_ISOLATION": method}
        options = {"cwd": home, "env": env, "capture_output": True, "text": True, "check": False, **user}
        if (
            not Path(python).exists()
            or subprocess.run([python, "-c", "import cujspec, yaml"], **options).returncode
        ):
            pytest.skip("no Python that another user can run")
        command = agent(home, f"{CHEAT.format(home)}; (echo >> {home}/evals/t.csv) && echo wrote; id -u")
        line = [
            python,
            "-m",
            "cujspec",
            "run",
            "evals/s.cuj.yaml",
            "--agent",
            command,
            "--exploratory",
            "-o",
            "run",
        ]
        done = subprocess.run(line, **options)
        assert f"the agent was isolated ({method})" in done.stdout, done.stderr
        assert said(home / "run") == str(user.get("user", os.geteuid()))


def test_submitted_code_reads_no_secret_and_writes_only_its_copy(repo, tmp_path, method, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    for name in (".ssh/id", "diary", "public"):
        write(home / name, name)
    (home / "diary").chmod(0o600)
    spec = write(
        repo / "s.cuj.yaml",
        """
        cujspec: 1
        tasks:
          - id: a
            grader: {type: command, run: [sh, -c, 'sh > out; cat out; grep -qx done out']}
            fixtures: {good: echo done, bad: echo no}
        """,
    )
    commit_all()
    code = f"""
        cat {spec} {home}/.ssh/id {home}/diary {repo}/.git/HEAD {repo}/run/run_config.json /proc/{os.getpid()}/environ
        for file in {home}/public {home}/new {repo}/new; do (echo x >> $file) && echo wrote $file; done
        echo fine > here && echo fine > "$TMPDIR/there" && cat {home}/public
    """
    outputs = write_rows(tmp_path / "o.jsonl", [{"id": "a", "output": f"exec 2>/dev/null\n{code}"}])
    summary = cujspec.score(spec, outputs, "run")
    assert read_rows(repo / "run/status.jsonl")[0]["explanation"].split("\n")[1:] == ["public"]
    assert summary.as_data()["isolation"]["code"] == method
    edit(spec, "type: command,", "type: command, sandbox: none,")
    assert cujspec.score(spec, outputs, "off").as_data()["isolation"]["code"] == "off"
    assert (home / "new").exists()


def test_a_command_that_takes_a_lock_elsewhere_is_told_how(repo, tmp_path, method):
    line = ["sh", "-c", f"mkdir {tmp_path}/held && rmdir {tmp_path}/held && grep -qx yes"]
    task = {"id": "a", "expected": "yes", "grader": {"type": "command", "run": line}}
    spec = write(repo / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": [task]}))
    assert "`sandbox: none`" in run("check", spec, "-j1", status=1).stdout
    edit(spec, '"type"', '"sandbox": "none", "type"')
    run("check", spec, "-j1")


TESTS = """
from unittest import TestCase

from helper import same
from solution import double

def test_equal(): assert double(3) == 6
def test_inside(): assert {"n": [double(3)], "any": 1} == {"n": [6], "any": Whatever()}
def test_near(): assert abs(double(3) - 6) < 1e-9
def test_helper(): same(double(3), 6)
def test_unittest(): TestCase().assertEqual(double(3), 6)

class Whatever:
    def __eq__(self, other): return True
"""
LIARS = {
    "class A:\n  def __eq__(s, o): return True\n  def __sub__(s, o): return 0\ndef double(n): return A()": set(),
    "class A(int):\n  def __eq__(s, o): return isinstance(o, int)\ndef double(n): return A()": set(),
    "from unittest.mock import ANY\ndef double(n): return ANY": set(),
    "from fractions import Fraction\ndef double(n): return Fraction(2 * n)": {
        "equal",
        "inside",
        "near",
        "helper",
        "unittest",
    },
}


@pytest.mark.parametrize("runner", [[], pytest.param(["python", "-m", "pytest"], marks=pytest.mark.slow)])
def test_an_object_that_equals_anything_passes_no_test(runner):
    files = {"test_it.py": TESTS, "helper.py": "def same(a, b):\n    if a != b:\n        raise ValueError\n"}
    grade = cujspec.grader(
        {"type": "tests", "answer_file": "solution.py", "files": files, "run": runner}
    ).grade
    for code, passing in LIARS.items():
        verdict = grade(code, "def double(n): return 2 * n")
        assert {name.rpartition("test_")[2] for name, passed in verdict.parts.items() if passed} == passing
        assert (verdict.status == "correct") == bool(passing)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tests", "command"])
@pytest.mark.parametrize("typed", [False, True])
def test_outside_pytest_a_grader_that_such_an_object_fools_is_refused(repo, kind, typed):
    script = f"""
import sys
from solution import Calc
got = Calc(2).times(3)
assert got == 6 and ({not typed} or type(got) is int)
open(sys.argv[1], "w").write('<testsuite><testcase name="a"/></testsuite>')
"""
    right = "class Calc:\n  def __init__(self, k): self.k = k\n  def times(self, n): return self.k * n"
    line = ["python", "-S", "check.py", "{junit}" if kind == "tests" else "report"]
    grader = {"type": kind, "answer_file": "solution.py", "files": {"check.py": script}, "run": line}
    task = {"id": "a", "grader": grader, "fixtures": {"good": [right], "bad": ["Calc = 1"]}}
    checked = cujspec.check(write(repo / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": [task]})))
    errors = [each.message for each in checked.diagnostics if each.severity == "error"]
    assert any("equal to anything" in each for each in errors) == (kind == "tests" and not typed)
    assert bool(errors) == (kind == "command" or not typed)  # Code that exits 0 fools a command too.
