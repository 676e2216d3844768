"""What isolation adds to starting an agent: python tests/benchmarks/isolation.py [STARTS]

The suite has a dataset and a workspace, and lies in a repository beside 20 earlier runs. The exit status is 1
if a method adds over 20 ms.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cujspec
from cujspec.processes.isolation import METHODS
from cujspec.processes.program import isolation_method, run_program
from cujspec.runs.agents.isolation import place_for

MOST_MS = 20


def suite_in(top):
    subprocess.run(["git", "init", "--quiet", top], check=True)
    (top / "evals/app").mkdir(parents=True)
    (top / "evals/app/notes.txt").write_text("notes\n")
    (top / "evals/t.csv").write_text("id,expected\na,7\n")
    (spec := top / "evals/s.cuj.yaml").write_text(
        "cujspec: 1\ntasks: [{from: t.csv, grader: number, workspace: app}]\n"
    )
    (top / "o.jsonl").write_text('{"id": "a", "output": "7"}\n')
    for number in range(20):
        cujspec.score(spec, top / "o.jsonl", top / f"runs/{number}")
    return cujspec.load(spec)


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime


def start_ms(task):
    """Wall time and CPU time."""
    began = clocks()
    with place_for(task, os.environ, []) as place:
        done = run_program(["true"], cwd=place.copy, env=place.env, timeout=60, isolation=place.isolation)
    assert done.exit_code == 0 and (place.isolation is None) == (task.secrets is None)
    return [(after - before) * 1000 for before, after in zip(began, clocks(), strict=True)]


def main(starts):
    added = []
    with tempfile.TemporaryDirectory() as name:
        os.environ["CUJSPEC_CACHE"] = f"{name}/cache"
        suite = suite_in(Path(name, "project"))
        plain = suite.tasks["a"]
        isolated = replace(plain, secrets=suite.secrets)
        for method in METHODS:
            os.environ["CUJSPEC_ISOLATION"] = method
            if isolation_method() is None:
                print(f"{method:12} not available")
                continue
            rows = [(*start_ms(plain), *start_ms(isolated)) for _ in range(starts)]
            without, cpu_without, within, cpu_within = map(statistics.median, zip(*rows, strict=True))
            cpu = cpu_within - cpu_without
            added.append(within - without)
            print(f"{method:12} {without:5.1f} ms without, {added[-1]:+.1f} ms with ({cpu:+.1f} of CPU)")
    return max(added, default=0) > MOST_MS


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
