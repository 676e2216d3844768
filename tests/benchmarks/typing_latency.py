"""How long the language server takes from one edit to its diagnostics.

    python tests/benchmarks/typing_latency.py [TASKS] [EDITS]

Each edit gives another task a new answer and a fixture that fails, and must come back with just that diagnostic.
It exits 1 if, in any kind of spec, an edit at the 95th percentile takes over 300 ms.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from editor import Editor, codes

from cujspec.api.lock import lock_spec

TARGET_MS = 300
HEAD = """\
cujspec: 1
plan: {baseline: 0.5, mde: 0.1}
gates: [{name: ship, min: 0.6}]
graders:
  sum: {type: number}
  name: {type: text}
tasks:
"""


def answer(number):
    if number % 2:
        return "sum", f"What is {number} plus {number + 7}?", 2 * number + 7
    return "name", f"Where does parcel {number} go?", f"Depot {number} North"


def written(tasks, edited):
    entries = []
    for number in range(tasks):
        grader, prompt, expected = answer(number + 100 * tasks * (number == edited))
        entries.append(
            f"  - id: t{number}\n    prompt: {prompt}\n    expected: {expected}\n    grader: {grader}\n"
        )
        if number == edited:
            entries.append("    fixtures: {good: [no idea]}\n")
    return HEAD + "".join(entries)


def dataset(tasks, edited):
    rows = ["id,grader,prompt,expected,good\n"]
    for number in range(tasks):
        grader, prompt, expected = answer(number + 100 * tasks * (number == edited))
        rows.append(f"t{number},{grader},{prompt},{expected},{'no idea' if number == edited else expected}\n")
    return "".join(rows)


def measure(kind, folder, tasks, edits):
    spec = file = folder / "sums.cuj.yaml"
    text_of = written
    if kind == "dataset":
        file, text_of = folder / "rows.csv", dataset
        entry = '  - {from: rows.csv, grader: "{{ grader }}", fixtures: {good: ["{{ good }}"]}}\n'
        spec.write_text(HEAD + entry)
    file.write_text(text_of(tasks, None))
    if kind == "locked":
        lock_spec(spec)
    with Editor() as editor:
        server = psutil.Process(editor.process.pid)

        def timed(path, text):
            cpu, start = sum(server.cpu_times()[:2]), time.perf_counter()
            editor.type(path, text)
            found = [code for code in codes(editor.wait(spec)) if code != "weakens-lock"]
            return found, 1000 * (time.perf_counter() - start), 1000 * (sum(server.cpu_times()[:2]) - cpu)

        found, opening, _ = timed(spec, spec.read_text())
        assert found == [], found
        results = [timed(file, text_of(tasks, number * 37 % tasks)) for number in range(edits)]
    found, wall, cpu = zip(*results, strict=True)
    assert all(each == ["right-rejected"] for each in found), found
    (wall, slow), (cpu, slow_cpu) = (
        (statistics.median(ms), sorted(ms)[int(0.95 * (edits - 1))]) for ms in (wall, cpu)
    )
    print(f"{kind:8} {opening:8,.0f} {wall:7,.0f} {slow:5,.0f} {cpu:11,.0f} {slow_cpu:8,.0f}")
    return slow <= TARGET_MS


def main(tasks=1000, edits=40):
    print(f"{tasks:,} tasks, {edits} edits, in ms\nspec      opening  median   p95  median CPU  p95 CPU")
    met = []
    for kind in ("written", "locked", "dataset"):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CUJSPEC_CACHE"] = str(Path(folder, "cache"))
            met.append(measure(kind, Path(folder), tasks, edits))
    sys.exit(not all(met))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
