"""A small project in the working folder: sums, whose prompts are "N + N"."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import read_rows, write, write_rows

# Each call is logged first. What it then does is up to the test's `body`.
AGENT = """\
import os, sys
task, epoch = os.environ["CUJSPEC_TASK_ID"], int(os.environ["CUJSPEC_EPOCH"])
home = {home!r}
with open(os.path.join(home, "calls"), "a") as log:
    log.write(f"{{task}} {{epoch}} {{os.getpid()}}\\n")
prompt = sys.stdin.read()
number = int(prompt.split()[0])
right = 2 * number
def exists(name):
    return os.path.exists(os.path.join(home, name))
def hang_while(name):
    import time
    while exists(name):
        time.sleep(0.02)
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def spec(self, tasks=4, more="", grader="number", entry=""):
        rows = (
            {"id": f"t{n}", "prompt": f"{n} + {n}", "expected": 2 * n, "lane": "odd" if n % 2 else "even"}
            for n in range(1, tasks + 1)
        )
        write_rows(self.folder / "tasks.jsonl", rows)
        text = f"cujspec: 1\nname: sums\ntasks:\n  - from: tasks.jsonl\n    grader: {grader}\n{entry}{more}\n"
        write(self.folder / "s.cuj.yaml", text)
        return "s.cuj.yaml"

    def outputs(self, rows=None, name="out.jsonl"):
        """By default, three of four are right."""
        usual = [{"id": f"t{n}", "output": text} for n, text in enumerate(["2", "It is 4.", "7", "8"], 1)]
        write_rows(self.folder / name, usual if rows is None else rows)
        return name

    def agent(self, body="print(right)"):
        from textwrap import dedent

        write(self.folder / "agent.py", AGENT.format(home=str(self.folder)) + dedent(body) + "\n")
        return "python -S agent.py"

    def flaky_grader(self):
        """A grader that raises, on replies that end in "!", while the file `broken` exists."""
        write(
            self.folder / "check.py",
            f"""
            import os
            def check(output, task):
                if output.endswith("!") and os.path.exists({str(self.folder / "broken")!r}):
                    raise OSError("the grader's disk is away")
                return output.rstrip("!") == str(task.expected)
            """,
        )
        return "{type: python, call: 'check.py:check', pinned: Only the number.}"

    def calls(self):
        """Each start of the agent, as (id, epoch, pid)."""
        log = self.folder / "calls"
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        return [(task, int(epoch), int(pid)) for task, epoch, pid in map(str.split, lines)]

    def records(self, run="run"):
        """Without `seconds`, which no two runs share."""
        rows = read_rows(self.folder / run / "status.jsonl")
        return {(row["id"], row["epoch"]): {k: v for k, v in row.items() if k != "seconds"} for row in rows}

    def config(self, run="run"):
        return json.loads((self.folder / run / "run_config.json").read_text(encoding="utf-8"))

    def files(self, run="run"):
        return {path: path.read_bytes() for path in Path(run).rglob("*") if path.is_file()}

    def start(self, *args):
        command = [sys.executable, "-m", "cujspec", *map(str, args)]
        pipe = subprocess.PIPE
        self.started.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8"))
        return self.started[-1]

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 120  # Only so that a fault ends the test.
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Project(tmp_path)
    yield made
    for process in made.started:
        process.kill()
        process.communicate()
