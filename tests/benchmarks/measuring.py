"""What the benchmarks share. They need a POSIX system, for a child's peak memory and its limits."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sysconfig.get_path("scripts"))
DATA = Path(os.environ.get("CUJSPEC_SHARED", Path(__file__).resolve().parents[3] / "shared")) / "data"
# A child's peak memory starts at its parent's size, so a small process starts it, and not the benchmark.
STOPWATCH = r"""
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\n", [os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss], end="")
"""


class Cost(NamedTuple):
    seconds: float
    mib: float  # The peak of the largest process.
    stdout: str


def measured(folder, program, *arguments, ok=(0,)):
    """Run a program of this environment in `folder`, with the cache that is in that folder."""
    argv = [sys.executable, "-c", STOPWATCH, SCRIPTS / program, *map(str, arguments)]
    env = os.environ | {"CUJSPEC_CACHE": str(Path(folder) / "cache")}
    done = subprocess.run(argv, cwd=folder, env=env, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    stdout, _, last = done.stdout.rpartition("\n")
    status, seconds, kib = json.loads(last)
    if status not in ok:
        sys.exit(f"{program} {arguments[0]} exited {status}: {stdout[-500:]}")
    return Cost(seconds, kib / 1024, stdout)


def read_rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
