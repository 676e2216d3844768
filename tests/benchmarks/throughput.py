"""`cujspec score` on many GSM8K outputs, beside a loop that only parses, takes the last number and writes.

Usage: throughput.py [ROWS…]. cujspec's time includes its start, a cold proof and the report.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import DATA, measured, read_rows, write_rows

BARE_LOOP = r"""
import json, re
answers = {}
for line in open("tasks.jsonl", "rb"):
    task = json.loads(line)
    answers[task["id"]] = float(task["expected"].replace(",", ""))
numbers_in = re.compile(r"-?[0-9][0-9,]*(?:\.[0-9]+)?").findall
with open("bare.jsonl", "w", buffering=1) as results:
    for line in open("outputs.jsonl", "rb"):
        row = json.loads(line)
        last = numbers_in(row["output"][-60:])[-1:]
        row["right"] = [float(each.replace(",", "")) for each in last] == [answers[row["id"]]]
        results.write(json.dumps(row) + "\n")
"""


def distinct_outputs(size):
    """The set's outputs again and again, each with a first line of its own, so that no cache can help."""
    real = read_rows(DATA / "gsm8k" / "outputs.jsonl")
    for number in range(size):
        row = real[number % len(real)]
        yield {"id": row["id"], "output": f"Try {number}.\n{row['output']}"}


def main(sizes):
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for file in ("spec.cuj.yaml", "tasks.jsonl"):
                shutil.copyfile(DATA / "gsm8k" / file, folder / file)
            write_rows(folder / "outputs.jsonl", distinct_outputs(size))
            bare = measured(folder, "python", "-c", BARE_LOOP).seconds
            score = ("score", "spec.cuj.yaml", "outputs.jsonl", "-o", "run", "--format", "json")
            cost = measured(folder, "cujspec", *score, ok=(0, 3))
        right = json.loads(cost.stdout)["floor"]["correct"]
        print(
            f"{size:,} outputs, {right:,} right: {cost.seconds:.1f} s, {cost.mib:.0f} MiB; the loop {bare:.2f} s"
        )


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [10_000, 1_000_000])
