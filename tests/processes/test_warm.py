"""A run that is forked from a warm process is as alone as one that starts Python afresh."""

import json
import os
import signal
import sys

import pytest
from support import write

from cujspec.processes import warm
from cujspec.processes.environment import clean_environment
from cujspec.processes.isolation import Access, Isolation
from cujspec.processes.program import isolation_method, run_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks runs")

SCRIPT = """
import json, os, sys
state = {"warm": False}
def warm_up(): state["warm"] = True
def main():
    exec(sys.stdin.read())
    sys.stdout.flush()
    os._exit(0)
if __name__ == "__main__": main()
"""
SELF = """
descriptors = len(os.listdir("/proc/self/fd"))
status = [line for line in open("/proc/self/status") if line.startswith(("CapEff", "CapPrm", "NoNew", "SigIgn"))]
ours = sorted({"supervisor", "confine", "socket", "resource", "ctypes"} & set(sys.modules))
print(json.dumps([sys.argv, sys.path, dict(os.environ), os.getcwd(), descriptors, status, ours]))
"""


@pytest.fixture
def run(tmp_path):
    script, shared = str(write(tmp_path / "script.py", SCRIPT)), clean_environment()
    shared.pop("PYTHONPATH", None)

    def run(code, *, cold=False, timeout=30, **more):
        env = shared | {"PYTHONPATH": str(tmp_path / "own"), "LC_ALL": "C.UTF-8"}
        how = None if cold else warm.Warm(script, shared)
        argv = [sys.executable, "-P", script, "word"]
        return run_program(argv, cwd=tmp_path, stdin=code, env=env, timeout=timeout, warm=how, **more)

    yield run
    warm.close_nurseries()


def test_nothing_of_one_run_reaches_the_next(run):
    code = "print(state, os.environ.get('LEFT')); state['seen'] = os.environ['LEFT'] = 'yes'"
    assert [run(code).stdout for _ in range(2)] == ["{'warm': True} None\n"] * 2


def test_it_is_isolated_as_a_fresh_python_is(run, tmp_path):
    if isolation_method() is None:
        pytest.skip("this system cannot isolate programs")
    secret = write(tmp_path / "kept/answer.txt", "73519")
    isolation = Isolation(isolation_method(), (secret.parent,), rest=Access.READ)
    assert json.loads(run(SELF, isolation=isolation).stdout) == json.loads(
        run(SELF, isolation=isolation, cold=True).stdout
    )
    assert run("print(open('kept/answer.txt').read())").stdout == "73519\n"
    for code in ("print(open('kept/answer.txt').read())", "open('made', 'w')"):
        done = run(code, isolation=isolation)
        assert (done.exit_code, done.stdout) == (1, "")


def test_limits_hold_and_no_descendant_is_left(run):
    assert "MemoryError" in run("bytearray(1 << 30)", memory_bytes=256 << 20).stderr
    assert run("while True: pass", timeout=0.2).timed_out
    orphan = "if pid := os.fork(): print(pid)\nelse: os.setsid(); __import__('time').sleep(60)"
    with pytest.raises(ProcessLookupError):
        os.kill(int(run(orphan).stdout), 0)


def test_a_warm_process_that_is_gone_costs_no_verdict(run):
    run("")
    (nursery,) = (each for key, each in warm._nurseries.items() if key[0].endswith("script.py"))
    os.kill(nursery.process.pid, signal.SIGKILL)
    nursery.process.wait()
    assert [run("print(state['warm'])").stdout for _ in range(2)] == ["False\n", "True\n"]
