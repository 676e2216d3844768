import multiprocessing
import operator
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cujspec.processes.environment import clean_environment
from cujspec.processes.user_code import UserFunction
from cujspec.processes.worker import (
    Host,
    WorkerDied,
    WorkerRaised,
    WorkerTimeout,
    WorkerUnavailable,
    call_in_worker,
)

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def call(target, *args, timeout=60, pool="test", **options):
    return call_in_worker(target, args, timeout=timeout, pool=pool, **options)


def test_workers_are_kept_by_pool():
    assert call("os:getpid") == call("os:getpid") != call("os:getpid", pool="other")


def test_large_values_pass_both_ways():
    text = "\ud800" + "€" * 2_000_000
    assert call("operator:add", text, "x") == text + "x"


def test_printing_and_reading_do_not_reach_the_protocol(capfd):
    assert call("os:write", 1, b"\0" * 9) == 9
    assert call("os:read", 0, 9) == b""
    assert capfd.readouterr() == ("", "")


def test_an_exception_keeps_the_worker():
    before = call("os:getpid")
    with pytest.raises(WorkerRaised) as raised:
        call("builtins:int", "x")
    assert raised.value.kind == "ValueError"
    assert "'x'" in raised.value.message
    assert call("os:getpid") == before


def test_a_timeout_kills_a_worker_that_is_stuck_in_c():
    before = call("os:getpid")
    with pytest.raises(WorkerTimeout):
        call("builtins:pow", 9, 9**9, timeout=0.1)
    assert not psutil.pid_exists(before)
    assert call("operator:add", 1, 1) == 2


def test_death_and_failure_to_start_differ():
    with pytest.raises(WorkerDied, match="status 3"):
        call("os:_exit", 3)
    with pytest.raises(WorkerUnavailable, match="no_such_module"):
        call("no_such_module:f")


def test_concurrent_callers_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda n: call("operator:neg", n), range(200))) == [-n for n in range(200)]


def test_the_key_is_withheld(monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", "k")
    assert call("os:getenv", "CUJSPEC_KEY", pool="key", env=os.environ) is None


@linux
def test_memory_is_limited():
    with pytest.raises(WorkerRaised, match="MemoryError"):
        call("builtins:bytearray", 400 << 20, pool="small", memory_bytes=200 << 20)


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_daemon_gets_a_worker_of_its_own():
    ours, context = call("os:getpid"), multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(call("os:getpid")), daemon=True)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert answers.get() != ours == call("os:getpid")


def test_a_busy_worker_dies_with_a_killed_parent():
    code = (
        "from cujspec.processes.worker import call_in_worker as call\n"
        "print(call('os:getpid', (), timeout=60, pool='p'), flush=True)\n"
        "call('builtins:pow', (9, 9**10), timeout=600, pool='p')"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 60
    while psutil.pid_exists(worker):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_host_calls_plain_and_async_functions_of_a_package(tmp_path):
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/__init__.py").write_text("WORD = 'hi '\n")
    (tmp_path / "bot/agent.py").write_text(
        "from . import WORD\ndef plain(who): return WORD + who\nasync def later(who): return WORD + who\n"
    )

    def host(name, in_project):
        function = UserFunction("bot/agent.py", name, str(tmp_path), in_project)
        return Host(function, f"{tmp_path} {in_project}", 60, clean_environment(), None)

    assert [host(name, True).call(operator.call, "Ann") for name in ("plain", "later")] == ["hi Ann"] * 2
    assert not list(tmp_path.rglob("*.pyc"))
    with pytest.raises(WorkerUnavailable, match="relative import"):
        host("plain", False).call(operator.call, "Ann")
