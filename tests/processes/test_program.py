import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cujspec.processes.children import stop_all, stopping
from cujspec.processes.isolation import Isolation
from cujspec.processes.program import (
    CannotStart,
    Interrupted,
    caller_environment,
    clean_environment,
    run_program,
)

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_bwrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

# Leaves a grandchild in a session of its own, with an empty environment.
DAEMON = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"], start_new_session=True)
open("pid.tmp", "w").write(str(child.pid))
os.rename("pid.tmp", "pid")
"""


def python(code, cwd, **options):
    options = {"env": clean_environment(), "timeout": 60} | options
    return run_program([sys.executable, "-S", "-c", code], cwd=cwd, **options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_streams_and_status(tmp_path):
    code = "import sys; print(input().upper()); print('oops', file=sys.stderr); sys.exit(127)"
    done = python(code, tmp_path, stdin="é→\n")
    assert (done.exit_code, done.stdout, done.stderr, done.timed_out) == (127, "É→\n", "oops\n", False)


def test_unread_input_and_odd_text_are_harmless(tmp_path):
    done = python("import os; os.write(1, b'\\xff\\0')", tmp_path, stdin="\ud800" * 3_000_000)
    assert done.stdout == "\ufffd\0"


def test_output_is_bounded_and_keeps_both_ends(tmp_path):
    done = python("print('start' + 'x' * 5_000_000 + 'end')", tmp_path, output_bytes=1000)
    assert (done.truncated, len(done.stdout), done.stdout[:5], done.stdout[-4:]) == (
        True,
        1000,
        "start",
        "end\n",
    )


def test_a_timeout_is_never_a_success(tmp_path):
    done = python("while True: print('x' * 1000)", tmp_path, timeout=0.2)
    assert done.timed_out
    assert done.exit_code != 0


@linux
def test_an_orphan_dies_after_a_normal_exit(tmp_path):
    assert python(DAEMON, tmp_path).exit_code == 0
    assert is_gone(int((tmp_path / "pid").read_text()))


@linux
def test_the_tree_dies_with_a_killed_parent(tmp_path):
    caller = (
        "import sys; from cujspec.processes.program import *\n"
        "run_program([sys.executable, '-c', sys.argv[1]], cwd='.', env=clean_environment(), timeout=600)"
    )
    with subprocess.Popen([sys.executable, "-c", caller, DAEMON + "time.sleep(600)"], cwd=tmp_path) as parent:
        eventually((tmp_path / "pid").exists)
        parent.kill()
    eventually(lambda: is_gone(int((tmp_path / "pid").read_text())))


@linux
def test_a_program_that_kills_its_parent_only_fails(tmp_path):
    done = python(
        "import os, time; print(os.getpid(), flush=True); os.kill(os.getppid(), 9); time.sleep(600)", tmp_path
    )
    assert done.exit_code != 0
    eventually(lambda: is_gone(int(done.stdout)))


def test_stop_all_raises_in_the_caller(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(python, DAEMON + "time.sleep(600)", tmp_path)
        eventually((tmp_path / "pid").exists)
        stop_all()
        assert isinstance(call.exception(), Interrupted)
    assert python("", tmp_path).exit_code == 0


def test_a_program_started_while_stopping_is_stopped(tmp_path):
    with stopping(), pytest.raises(Interrupted):
        python("import time; time.sleep(30); open('finished', 'w')", tmp_path)
    assert not (tmp_path / "finished").exists()


@linux
def test_memory_is_limited(tmp_path):
    assert "MemoryError" in python("bytearray(400 << 20)", tmp_path, memory_bytes=200 << 20).stderr


def test_what_cannot_start_is_told_from_what_fails(tmp_path):
    (tmp_path / "plain").write_text("not a program")
    for argv in (["cujspec-no-such-program"], ["./absent"], ["./plain"], [], [sys.executable, "a\0b"]):
        with pytest.raises(CannotStart):
            run_program(argv, cwd=tmp_path, env=clean_environment(), timeout=60)


@linux
def test_a_bare_name_is_never_found_in_the_working_folder(tmp_path):
    (tmp_path / "planted").write_text("#!/bin/sh\n")
    (tmp_path / "planted").chmod(0o755)
    assert run_program(["./planted"], cwd=tmp_path, env={"PATH": ".:"}, timeout=60).exit_code == 0
    with pytest.raises(CannotStart):
        run_program(["planted"], cwd=tmp_path, env={"PATH": ".:"}, timeout=60)


def test_bare_python_is_ours_when_no_environment_is_active(tmp_path):
    env = {k: v for k, v in clean_environment().items() if k not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    done = run_program(["python3", "-c", "import sys; print(sys.prefix)"], cwd=tmp_path, env=env, timeout=60)
    assert done.stdout.strip() == sys.prefix


def test_secrets_stay_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", "k")
    monkeypatch.setenv("SOME_TOKEN", "t")
    code = "import os; print(os.getenv('CUJSPEC_KEY'), os.getenv('SOME_TOKEN'))"
    assert python(code, tmp_path).stdout == "None None\n"
    for env in (clean_environment(["SOME_TOKEN", "CUJSPEC_KEY"]), caller_environment(), os.environ):
        assert python(code, tmp_path, env=env).stdout == "None t\n"


@pytest.mark.outside
@needs_bwrap
def test_the_sandbox_has_no_network_and_writes_only_at_home(tmp_path):
    (work := tmp_path / "work").mkdir()
    (shown := tmp_path / "shown").mkdir()
    sandbox = Isolation("bubblewrap", readable=(shown,), writable=(work,), offline=True)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        assert python(connect, work).exit_code == 0
        assert "ConnectionRefusedError" in python(connect, work, isolation=sandbox).stderr
    assert python("open('mine', 'w')", work, isolation=sandbox).exit_code == 0
    assert "Read-only" in python("open('../shown/theirs', 'w')", work, isolation=sandbox).stderr


def test_a_missing_sandbox_is_never_skipped(tmp_path):
    with pytest.raises(CannotStart, match="bubblewrap"):
        python("", tmp_path, env={"PATH": str(tmp_path)}, isolation=Isolation("bubblewrap"))


@linux
@pytest.mark.parametrize(("line_end", "mode"), [(b"\n", 0o644), (b"\r\n", 0o755)])
def test_a_script_runs_without_its_mode_or_with_crlf(tmp_path, line_end, mode):
    (tmp_path / "script").write_bytes(b"#!/usr/bin/env sh" + line_end + b"exit 5")
    (tmp_path / "script").chmod(mode)
    assert run_program(["./script"], cwd=tmp_path, env=clean_environment(), timeout=60).exit_code == 5
