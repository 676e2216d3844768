"""What the benchmarks share. They need a POSIX system, for a child's peak memory and its limits."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sysconfig.get_path("scripts"))
DATA = Path(os.environ.get("CUJSPEC_SHARED", Path(__file__).resolve().parents[3] / "shared")) / "data"


class Cost(NamedTuple):
    seconds: float
    mib: float  # The peak of the largest process.
    stdout: str


def measured(folder, program, *arguments, ok=(0,)):
    """Run a program of this environment in `folder`, with the cache that is in that folder."""
    argv = [SCRIPTS / program, *map(str, arguments)]
    env = os.environ | {"CUJSPEC_CACHE": str(Path(folder) / "cache")}
    start = time.perf_counter()
    with subprocess.Popen(argv, cwd=folder, env=env, stdout=subprocess.PIPE, encoding="utf-8") as child:
        stdout = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in ok:
        sys.exit(f"{program} {arguments[0]} exited {child.returncode}: {stdout[-500:]}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, stdout)


def read_rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
