"""How many agents work at once, and the bar that shows how far they are."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from cujspec import run

THREE_AT_ONCE = """
    import time
    def started():
        with open(os.path.join(home, "calls")) as log:
            return len(log.readlines())
    def saved():
        path = os.path.join(home, "run", "outputs.jsonl")
        return open(path).read().count("\\n") if os.path.exists(path) else 0
    at_work = started() - saved()
    while started() < 3:
        time.sleep(0.02)
    print(right if at_work <= 3 else "too many")
"""


def test_jobs_is_how_many_agents_work_at_once(project):
    # With fewer than three at once, the first waits until its timeout; with more, one answers wrongly.
    spec = project.spec(9, "agent: {timeout: 60, isolate: false}")  # It counts the run's outputs.
    summary = run(spec, "run", agent=project.agent(THREE_AT_ONCE), jobs=3)
    assert summary.floor.correct == 9


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_the_bar_gives_the_time_left_and_only_to_a_terminal(project):
    arguments = ["run", project.spec(), "--agent", project.agent(), "-j1", "-o"]
    screen, terminal = os.openpty()
    env = {"TERM": "xterm", "COLUMNS": "100"}
    command = [sys.executable, "-m", "cujspec", *arguments, "shown"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | env) as shown:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # How Linux says that the other end has closed.
            while more := os.read(screen, 4096):
                drawn += more
        os.close(screen)
        assert b"running" not in shown.stdout.read()
    text = re.sub(r"\x1b\[[\d;?]*\w", "", drawn.decode())
    assert re.search(r"running .* 0/4 \d:\d\d:\d\d -:--:--", text)
    assert re.search(r"running .* 4/4 \d:\d\d:\d\d 0:00:00", text)
    assert project.start(*arguments, "piped").communicate()[1] == ""
