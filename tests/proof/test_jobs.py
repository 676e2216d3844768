"""A grader that needs an exclusive resource can be proven and scored one run at a time."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner
from support import write, write_rows

import cujspec
from cujspec.cli.check import command
from cujspec.errors import InputError

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")


@pytest.fixture
def spec(tmp_path):
    script = f"""
        mkdir '{tmp_path}/busy' || {{ touch '{tmp_path}/clashed'; exit 2; }}
        sleep 0.05
        rmdir '{tmp_path}/busy'
        test "$(cat)" = ok
    """
    write(tmp_path / "check.sh", script)
    # The resource is a folder, which an isolated program could not make.
    grader = "{type: command, run: [sh, check.sh], sandbox: none}"
    task = f"{{id: a, grader: {grader}, fixtures: {{good: ok, bad: nope}}}}"
    return write(tmp_path / "s.cuj.yaml", f"cujspec: 1\ntasks: [{task}]")


@pytest.fixture
def many_cores(monkeypatch):
    monkeypatch.setattr("cujspec.processes.threads.core_count", lambda: 4)


def test_the_proof_runs_programs_side_by_side_by_default(spec, many_cores):
    # Each run waits for another to start, so one at a time would time out.
    script = f"""
        touch '{spec.parent}'/run.$$
        until [ $(ls '{spec.parent}'/run.* | wc -l) -gt 1 ]; do sleep 0.02; done
        test "$(cat)" = ok
    """
    write(spec.parent / "check.sh", script)
    assert cujspec.check(spec).ok


def test_check_obeys_jobs(spec, many_cores):
    assert CliRunner().invoke(command, [str(spec), "-j", "1"]).exit_code == 0
    assert not (spec.parent / "clashed").exists()
    with pytest.raises(InputError, match="at least 1"):
        cujspec.check(spec, jobs=0)


def test_score_proves_and_grades_one_at_a_time(spec, many_cores):
    outputs = spec.parent / "outputs.jsonl"
    write_rows(
        outputs, [{"id": "a", "epoch": n, "output": text} for n, text in enumerate(("ok", "no", "ok"), 1)]
    )
    cujspec.score(spec, outputs, spec.parent / "run", exploratory=True, jobs=1)
    records = (spec.parent / "run/status.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in records] == ["correct", "incorrect", "correct"]
    assert not (spec.parent / "clashed").exists()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_the_proof_obeys_cpu_affinity(spec):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert cujspec.check(spec).ok
    finally:
        os.sched_setaffinity(0, cores)
    assert not (spec.parent / "clashed").exists()
