"""A fault of the server's, or a stop by the owner, is not charged to the model."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from gated_support import AGENT, SPEC, lock, reported
from support import read_rows, write

import cujspec


def ask(server, timeout=60, **model):
    role = {"model": "m", "base_url": server.url, "retries": 0} | model
    task = "{id: a, prompt: p, expected: 2, grader: number}"
    policy = f"{{on_failure: incorrect, timeout: {timeout}}}"
    write(Path(SPEC), f"cujspec: 1\nroles: {{r: {role}}}\nagent: {policy}\ntasks: [{task}]")
    summary = cujspec.run(SPEC, "run", model="r", overwrite=True)
    return read_rows(Path("run/status.jsonl"))[0]["status"], summary.facts.attempts


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("status", "body", "result"),
    [
        (402, {"error": "no"}, ("error", 0)),
        (408, {"error": "no"}, ("error", 0)),
        (409, {"error": "no"}, ("error", 0)),
        (400, {"error": "Your credit balance is too low."}, ("error", 0)),
        (200, {"choices": []}, ("error", 0)),
        (400, {"error": "The prompt is too long."}, ("incorrect", 1)),
    ],
)
def test_a_servers_fault_is_an_error_and_costs_no_attempt(server, status, body, result):
    server.script = lambda seen: (status, {}, body)
    assert ask(server) == result


@pytest.mark.usefixtures("folder")
def test_a_rate_limit_that_outlasts_the_timeout_is_the_servers(server):
    server.script = lambda seen: (429, {"Retry-After": "30"}, {"error": "slow down"})
    assert ask(server, timeout=1, retries=1) == ("error", 0)


@pytest.mark.usefixtures("folder")
def test_a_short_key_that_a_server_repeats_is_not_stored(server, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "sk-1234")
    server.script = lambda seen: (401, {}, {"error": "sk-1234 has expired"})
    ask(server, api_key_env="MODEL_KEY")
    assert "[key] has expired" in Path("run/outputs.jsonl").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.usefixtures("repo")
def test_ctrl_c_costs_no_attempt_and_is_told():
    lock(more="agent: {max_attempts: 1}")
    agent = Path("agent.py").read_text()
    write(Path("agent.py"), f"import os, time\ntime.sleep(int(os.environ.get('SLOW', 0)))\n{agent}")
    command = [sys.executable, "-m", "cujspec", "run", SPEC, "--agent", AGENT, "-o", "../run", "-j1"]
    owner = psutil.Popen(
        command,
        env=os.environ | {"SLOW": "100"},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    attempts = Path("../run/attempts.jsonl")
    while owner.poll() is None and not (attempts.exists() and attempts.stat().st_size):
        time.sleep(0.01)
    owner.send_signal(signal.SIGINT)
    assert owner.wait() == 130
    report = reported("resume", "../run")
    assert (report["verdict"], report["attempts"], report.get("stopped")) == ("passed", 2, 1)
