"""The speed of the proof and of scoring, beside another installed cujspec. Exits 1 if a target is missed.

Usage: proof_speed.py OLD_CUJSPEC [--target NAME]… [--size N]. Run it on a quiet machine.
`maths` needs math-verify, here or for the Python given as --peer-python.
`humaneval` needs pytest beside both cujspecs.
"""

import argparse
import json
import shutil
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import DATA, measured, read_rows, write_rows
from peers import MATH_VERIFY, SETS, by_cujspec
from scale import SPEC

# The least that Python can do: parse a row, take its last number, and write and flush a record.
BARE_LOOP = r"""
import json, re
number = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
gold = {task["id"]: float(task["expected"].replace(",", "")) for task in map(json.loads, open("tasks.jsonl", "rb"))}
with open("bare.jsonl", "w") as records:
    for row in map(json.loads, open("outputs.jsonl", "rb")):
        last = number.findall(row["output"][-60:])[-1:]
        row["correct"] = [float(each.replace(",", "")) for each in last] == [gold[row["id"]]]
        print(json.dumps(row), file=records, flush=True)
"""


def cold(folder, program, *arguments, **how):
    shutil.rmtree(folder / "cache", ignore_errors=True)
    return measured(folder, program, *arguments, **how)


def copy_set(name, folder, size=None):
    shutil.copyfile(DATA / name / "spec.cuj.yaml", folder / "spec.cuj.yaml")
    lines = (DATA / name / "tasks.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "tasks.jsonl").write_bytes(b"".join(lines[:size]))


def scale(folder, options):
    size = options.size or 100_000
    tasks = [
        {"id": f"t{n}", "lane": f"lane{n % 7}", "prompt": f"What is 3 times {n}?", "expected": 3 * n}
        for n in range(1, size + 1)
    ]
    write_rows(folder / "tasks.jsonl", tasks)
    (folder / "s.cuj.yaml").write_text(SPEC)
    old = cold(folder, options.old, "check", "s.cuj.yaml").seconds
    yield f"{size:,} tasks, cold", cold(folder, "cujspec", "check", "s.cuj.yaml").seconds, old, 1 / 3
    # The `constant` probe gives the first three answers to other tasks, so an edit there costs more.
    for place, where in ((size // 2, "one edit"), (0, "an edit of the first")):
        tasks[place]["expected"] += 1
        write_rows(folder / "tasks.jsonl", tasks)
        yield (
            f"{size:,} tasks, after {where}",
            measured(folder, "cujspec", "check", "s.cuj.yaml").seconds,
            old,
            0.1,
        )


def humaneval(folder, options):
    copy_set("humaneval", folder, options.size)
    old, new = (cold(folder, each, "check", "spec.cuj.yaml") for each in (options.old, "cujspec"))
    yield "HumanEval, cold", new.seconds, old.seconds, 0.5


def maths(folder, options):
    for name in SETS:
        copy_set(name, folder, options.size)
        ids = {task["id"] for task in read_rows(folder / "tasks.jsonl")}
        rows = [row for row in read_rows(DATA / name / "outputs.jsonl") if row["id"] in ids]
        write_rows(
            folder / "outputs.jsonl", ({key: row[key] for key in ("id", "epoch", "output")} for row in rows)
        )
        shutil.rmtree(folder / "run", ignore_errors=True)
        ours, _ = by_cujspec(folder, rows, name)
        peer = measured(folder, options.peer_python, "-c", MATH_VERIFY)
        yield f"{name}, against Math-Verify", ours.seconds, peer.seconds, 1


def throughput(folder, options):
    copy_set("gsm8k", folder)
    samples = read_rows(DATA / "gsm8k" / "outputs.jsonl")
    for size in [options.size] if options.size else (10_000, 1_000_000):
        laps = ((n // len(samples), row) for n, row in enumerate(islice(cycle(samples), size)))
        rows = (
            {"id": row["id"], "epoch": 4 * lap + row["epoch"], "output": f"Draft {lap}.\n{row['output']}"}
            for lap, row in laps
        )
        write_rows(folder / "outputs.jsonl", rows)
        bare = measured(folder, "python", "-c", BARE_LOOP).seconds
        costs = []
        for program in (options.old, "cujspec"):
            shutil.rmtree(folder / "run", ignore_errors=True)
            scoring = ("score", "spec.cuj.yaml", "outputs.jsonl", "-o", "run", "--format", "json")
            costs.append(cold(folder, program, *scoring, ok=(0, 3)))
        old, new = costs
        right = [json.loads(each.stdout)["floor"]["correct"] for each in costs]
        print(f"{size:,} rows: the other cujspec took {old.seconds:.2f} s; correct there and here: {right}")
        yield f"{size:,} rows, against the bare loop", new.seconds, bare, 1.2 if size >= 1_000_000 else 5
        yield f"{size:,} rows, MiB", new.mib, 100, 1


TARGETS = {each.__name__: each for each in (scale, humaneval, maths, throughput)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=lambda path: Path(path).absolute(), metavar="OLD_CUJSPEC")
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    parser.add_argument("--size", type=int, help="tasks, or for `throughput` rows; by default, the full size")
    parser.add_argument("--peer-python", type=lambda path: Path(path).absolute(), default=sys.executable)
    options, missed = parser.parse_args(), False
    for name in options.target or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            for what, ours, theirs, most in TARGETS[name](Path(scratch), options):
                is_met = ours <= most * theirs
                missed |= not is_met
                figures = f"{ours:7.2f} / {theirs:7.2f} = {ours / theirs:5.2f} (at most {most:.2f})"
                print(f"{what:44} {figures} {'met' if is_met else 'MISSED'}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
