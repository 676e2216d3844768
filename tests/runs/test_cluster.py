"""A real scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import cli, write, write_rows

import cujspec
from cujspec import InputError, resume, run, score

distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")
pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def scheduler():
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def workers(scheduler, tmp_path_factory):
    """Call it to have two live workers. They start in an empty folder, and without the key."""
    started = []

    def two():
        while sum(each.poll() is None for each in started) < 2:
            folder = tmp_path_factory.mktemp("worker")
            command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
            command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
            command += ["--dashboard-address=127.0.0.1:0"]
            env = {name: value for name, value in os.environ.items() if name != "CUJSPEC_KEY"}
            env["TMPDIR"] = str(folder)
            started.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
        scheduler.wait_for_workers(2, timeout=120)
        return [each for each in started if each.poll() is None]

    yield two
    for each in started:
        each.kill()
        each.wait()


def test_with_a_worker_killed_midway_the_results_are_the_local_ones(project, scheduler, workers):
    write(Path("ws/a.txt"), "0")
    grader = "{type: number, source: {file: a.txt}}"
    spec = project.spec(10, grader=grader, entry="    workspace: ws\n")
    agent = project.agent(
        "if number == 5: hang_while('slow')\nopen('a.txt', 'w').write(str(right + number % 2))"
    )
    run(spec, "local", agent=agent)
    Path("calls").unlink()
    Path("slow").touch()
    live = workers()
    owner = project.start(
        "run",
        spec,
        "--agent",
        agent,
        "-o",
        "run",
        "--scheduler",
        scheduler.scheduler_address,
        "--format",
        "json",
    )
    project.wait_for(lambda: any(call[0] == "t5" for call in project.calls()) or owner.poll() is not None)
    assert owner.poll() is None, owner.communicate()
    above = {
        each.pid for each in psutil.Process(next(c[2] for c in project.calls() if c[0] == "t5")).parents()
    }
    victim = next(each for each in live if each.pid in above)
    victim.kill()
    victim.wait()
    Path("slow").unlink()
    report = json.loads(owner.communicate()[0])
    assert project.records() == project.records("local")
    assert (report["attempts"], report["retried"], len(project.calls())) == (11, 1, 11)


def test_workers_need_none_of_the_owners_files(project, scheduler, workers, monkeypatch):
    from cujspec.runs.executors import cluster

    workers()
    spec, agent = project.spec(3, grader=project.flaky_grader()), project.agent()
    connect = cluster.Cluster

    def without_the_files(*args):
        for name in ("agent.py", "check.py", "tasks.jsonl"):
            Path(name).rename(f"{name}.away")
        try:
            return connect(*args)
        finally:  # The owner copies these two into the run folder.
            for name in ("check.py", "tasks.jsonl"):
                Path(f"{name}.away").rename(name)

    monkeypatch.setattr(cluster, "Cluster", without_the_files)
    assert run(spec, "run", agent=agent, scheduler=scheduler.scheduler_address).floor.correct == 3


def test_scoring_sealed_tasks_gives_the_local_bytes(project, scheduler, workers, monkeypatch):
    workers()
    monkeypatch.setenv("CUJSPEC_KEY", cujspec.keygen())
    monkeypatch.setattr("cujspec.runs.executors.batch._BATCH_ROWS", 2)
    cli("seal", write_rows(Path("h.jsonl"), [{"id": "h", "prompt": "p", "expected": 5}]), "-o", "h.sealed")
    spec = project.spec(more="plan: {baseline: 0.5}", entry="  - {from: h.sealed, grader: number}\n")
    cujspec.lock_spec(Path(spec))
    files = [project.outputs(), project.outputs([{"id": "h", "output": "5"}], "more.jsonl")]
    score(spec, files, "local")
    assert score(spec, files, "run", scheduler=scheduler.scheduler_address).floor.correct == 4
    local = Path("local/status.jsonl").read_bytes()
    assert Path("run/status.jsonl").read_bytes() == local
    Path("run/status.jsonl").write_bytes(local[:300])
    resume("run", scheduler=scheduler.scheduler_address)
    assert Path("run/status.jsonl").read_bytes() == local


def test_a_worker_that_cannot_start_the_agent_refuses_before_the_run(project, scheduler, workers):
    workers()
    with pytest.raises(cujspec.CujspecError, match=r"the worker tcp://127.0.0.1.*not on the PATH"):
        run(project.spec(), "run", agent="no-such-agent", scheduler=scheduler.scheduler_address)
    assert not Path("run").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_an_interrupt_ends_the_agents_on_the_workers(project, scheduler, workers):
    workers()
    Path("slow").touch()
    agent = project.agent("hang_while('slow')")
    owner = project.start(
        "run", project.spec(), "--agent", agent, "-o", "run", "--scheduler", scheduler.scheduler_address
    )
    project.wait_for(lambda: len(project.calls()) == 2)
    owner.terminate()
    advice = f"`cujspec resume run --scheduler {scheduler.scheduler_address}`"
    assert (advice in owner.communicate()[1], owner.returncode) == (True, 130)
    project.wait_for(lambda: not any(psutil.pid_exists(call[2]) for call in project.calls()))
    assert project.records() == {}


@pytest.fixture
def doomed(project):
    """A scheduler with no worker, and a way to start one. Both are processes that a test may kill."""

    def start(module, *args):
        command = [sys.executable, "-m", f"distributed.cli.{module}", *args, "--host=127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        project.started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        return project.started[-1]

    process, card = start("dask_scheduler", "--port=0", "--scheduler-file=card.json"), Path("card.json")
    project.wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("\n}"))
    address = json.loads(card.read_text())["address"]
    return process, address, lambda: start("dask_worker", address, "--no-nanny", "--nthreads=1")


def test_lost_workers_and_a_lost_scheduler_are_each_told_in_a_line(project, doomed):
    process, address, start_worker = doomed
    Path("slow").touch()
    agent = project.agent("hang_while('slow')")
    owner = project.start("run", project.spec(), "--agent", agent, "-o", "run", "--scheduler", address)
    waiting = f"waiting for a worker at {address}\n"
    assert owner.stderr.readline() == waiting
    worker = start_worker()
    project.wait_for(project.calls)
    worker.kill()
    assert owner.stderr.readline() == waiting
    process.kill()
    [said] = owner.stderr.read().splitlines()
    assert "the cluster was lost" in said
    assert said.endswith(f"`cujspec resume run --scheduler {address}`")


def test_no_worker_is_waited_for_for_ever(project, doomed, monkeypatch):
    monkeypatch.setattr("cujspec.runs.executors.cluster._NO_WORKER_SECONDS", 0)
    with pytest.raises(cujspec.CujspecError, match="has no workers"):
        score(project.spec(), project.outputs(), "run", scheduler=doomed[1])


def test_an_address_that_is_none_is_a_clear_error(project):
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        score(project.spec(), project.outputs(), "run", scheduler="tcp://127.0.0.1:port")
