"""A gated spec, locked and committed in a real repository, and an agent whose luck a test decides."""

import json
import shutil
from pathlib import Path

import pytest
from lock_support import git, run
from support import write, write_rows

SPEC = "s.cuj.yaml"
GATE = "{name: ship, min: 0.9}"
AGENT = "python -S agent.py"
# Task tN is N + N. The variable WRONG lists the tasks that go badly this time.
AGENT_SOURCE = """
import os, sys
number = int(sys.stdin.read().split()[0])
print(2 * number + (f"t{number}" in os.environ.get("WRONG", "")))
"""


def neighbour(test):
    """Mark a test of a route beside the main ones. CI runs these, and the README's quick command does not."""
    return pytest.mark.slow(pytest.mark.skipif(not shutil.which("git"), reason="needs git")(test))


def write_spec(gate=GATE, more="", tasks="[{from: t.csv, grader: number}]"):
    write(
        Path(SPEC),
        f"cujspec: 1\nname: sums\ntasks: {tasks}\nplan: {{baseline: 0.7}}\ngates: [{gate}]\n{more}",
    )


def lock(gate=GATE, more="", **options):
    write(Path("t.csv"), "id,prompt,expected\nt1,1 + 1,2\nt2,2 + 2,4\n")
    write(Path("agent.py"), AGENT_SOURCE)
    write_spec(gate, more, **options)
    run("lock", SPEC, "--commit")


@pytest.fixture
def gated(repo):
    lock()
    git("add", "agent.py")
    git("commit", "--quiet", "--message=Agent")
    return repo


def reported(*arguments):
    """The JSON that a command prints, whatever the verdict."""
    return json.loads(run(*arguments, "--format", "json", status=(0, 1, 3)).stdout)


def drive(folder, *options, wrong=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WRONG", wrong)
        return reported("run", SPEC, "--agent", AGENT, "-o", folder, "-j1", *options)


def outputs(*texts, name="../outputs.jsonl"):
    """A file of outputs for t1, t2 and so on. None leaves one out."""
    rows = [{"id": f"t{n}", "output": text} for n, text in enumerate(texts, 1) if text is not None]
    return write_rows(Path(name), rows)


def score(*sources, into="../scored", options=()):
    return reported("score", SPEC, *sources, "-o", into, "--overwrite", *options)


def problems(*options):
    return [each["code"] for each in reported("verify", SPEC, *options)["problems"]]
