"""Each command's cost at 10,000 and 100,000 tasks, and that of `--help`. Exits 1 past 12 times, or twice."""

import statistics
import sys
import tempfile
from pathlib import Path

from measuring import measured, write_rows

SPEC = """\
cujspec: 1
tasks:
  - {from: tasks.jsonl, grader: number}
plan: {baseline: 0.75}
gates:
  - {name: ship, min: 0.7}
"""


def costs(size, folder):
    # Every answer differs, so no task shares another's proof.
    tasks = [
        {"id": f"t{n}", "lane": f"lane{n % 7}", "prompt": f"What is 3 times {n}?", "expected": 3 * n}
        for n in range(1, size + 1)
    ]
    write_rows(folder / "tasks.jsonl", tasks)
    replies = (f"That makes {task['expected'] + (n % 4 == 0):,}." for n, task in enumerate(tasks))
    write_rows(folder / "out.jsonl", ({"id": f"t{n}", "output": text} for n, text in enumerate(replies, 1)))
    (folder / "s.cuj.yaml").write_text(SPEC)
    yield "check", measured(folder, "cujspec", "check", "s.cuj.yaml")
    yield "lock", measured(folder, "cujspec", "lock", "s.cuj.yaml")
    yield "score", measured(folder, "cujspec", "score", "s.cuj.yaml", "out.jsonl", "-o", "run")
    status = folder / "run" / "status.jsonl"
    status.write_bytes(status.read_bytes()[: status.stat().st_size // 2])
    yield "resume, from half", measured(folder, "cujspec", "resume", "run")
    yield "report", measured(folder, "cujspec", "report", "run")
    yield "report as HTML", measured(folder, "cujspec", "report", "run", "-o", "run.html")
    changed = [task | {"aliases": ["-1"]} if n % 100 == 0 else task for n, task in enumerate(tasks)]
    write_rows(folder / "tasks.jsonl", changed[1:])
    yield "diff, 1% changed", measured(folder, "cujspec", "diff", "s.cuj.lock", "s.cuj.yaml", ok=(0, 1))


def main():
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        pairs = zip(costs(10_000, Path(small)), costs(100_000, Path(large)), strict=True)
        ratios = []
        for (name, few), (_, many) in pairs:
            ratios.append(many.seconds / few.seconds)
            print(
                f"{name:18} {few.seconds:5.1f} s {many.seconds:6.1f} s {ratios[-1]:5.1f}× {many.mib:5.0f} MiB"
            )
        starts = [
            (
                measured(small, "cujspec", "--help").seconds,
                measured(small, "python", "-c", "import click").seconds,
            )
            for _ in range(21)
        ]
    ours, floor = map(statistics.median, zip(*starts, strict=True))
    print(f"--help {ours * 1000:.0f} ms, import click {floor * 1000:.0f} ms: {ours / floor:.1f}×")
    return max(ratios) > 12 or ours > 2 * floor


if __name__ == "__main__":
    sys.exit(main())
