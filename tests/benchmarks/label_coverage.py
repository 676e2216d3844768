"""How often the intervals from `cujspec label` cover the truth, and how wide they are.

    python tests/benchmarks/label_coverage.py [FOLDER] [--samples 1000]

FOLDER holds spec.cuj.yaml, and outputs.jsonl with a `label` in each row, which stands in for the user.
Without it, invented runs with other patterns of error are tried.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import cujspec
from cujspec.analysis.intervals import wilson
from cujspec.analysis.labelled import Labels, labelled_of
from cujspec.analysis.sample import Population

SIZES = (40, 100, 300)
FIGURES = ("accuracy", "wrong_accepted", "wrong_rejected")
# Each stratum's verdict, basis, results and errors.
PATTERNS = {
    "no error": [("correct", "stated", 860, 0), ("incorrect", "stated", 140, 0)],
    "1% errors": [
        ("correct", "stated", 700, 2),
        ("correct", "inferred", 160, 2),
        ("incorrect", None, 140, 6),
    ],
    "lenient": [("correct", "stated", 700, 105), ("incorrect", "stated", 300, 3)],
    "rare false passes": [("correct", "stated", 900, 27), ("incorrect", "stated", 100, 0)],
    "harsh": [("correct", "stated", 200, 0), ("incorrect", None, 800, 400)],
    "one small stratum wrong": [
        *(("correct", "stated", 800, 0), ("correct", "inferred", 30, 27)),
        *(("incorrect", "stated", 150, 0), ("incorrect", None, 20, 18)),
    ],
    "5% in six strata": [
        (status, basis, 160, 8)
        for status in ("correct", "incorrect")
        for basis in ("stated", "inferred", None)
    ],
    "a coin": [("correct", None, 500, 250), ("incorrect", None, 500, 250)],
    "120 results": [("correct", "stated", 100, 3), ("incorrect", "stated", 20, 4)],
}


def invented(pattern):
    records, truth = [], {}
    for status, basis, results, errors in pattern:
        for number in range(results):
            records.append({"id": f"t{len(records)}", "epoch": 1, "status": status, "basis": basis})
            truth[records[-1]["id"], 1] = (status == "correct") != (number < errors)
    return records, truth


def uneven_epochs():
    """Most results are of tasks with ten epochs, and all errors are of tasks with one."""
    records, truth = invented([("correct", "stated", 150, 30), ("incorrect", "stated", 50, 5)])
    for number in range(1000):
        records.append(
            {"id": f"u{number // 10}", "epoch": number % 10 + 1, "status": "correct", "basis": "stated"}
        )
        truth[records[-1]["id"], records[-1]["epoch"]] = True
    return records, truth


def scored(folder):
    def rows(path):
        with path.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    with TemporaryDirectory() as scratch:
        cujspec.score(folder / "spec.cuj.yaml", [folder / "outputs.jsonl"], Path(scratch, "run"))
        records = rows(Path(scratch, "run", "status.jsonl"))
    return records, {(row["id"], row.get("epoch", 1)): row["label"] for row in rows(folder / "outputs.jsonl")}


def true_figures(records, truth):
    epochs, figures = Counter(each["id"] for each in records), dict.fromkeys(FIGURES, 0.0)
    for each in records:
        good, accepted = truth[each["id"], each["epoch"]], each["status"] == "correct"
        for name, holds in zip(FIGURES, (good, accepted and not good, good and not accepted), strict=True):
            figures[name] += holds / epochs[each["id"]] / len(epochs)
    return figures


def measure(records, truth, samples, sizes=SIZES):
    """For each size: each figure's coverage, the accuracy's mean width, and that of a plain random sample."""
    records = [each for each in records if each["status"] in ("correct", "incorrect")]
    population, true = Population(records), true_figures(records, truth)
    every = [truth[each["id"], each["epoch"]] for each in records]
    results = {size: [] for size in sizes if size < len(every)}
    for seed in range(samples):
        sample, plain = population.draw(max(results), seed), random.Random(seed).sample(every, max(results))
        for size, rows in results.items():
            found = labelled_of(Labels(population, sample[:size], truth), 0.95)
            bounds = {name: getattr(found, name) for name in FIGURES}
            row = {name: each.low - 1e-9 <= true[name] <= each.high + 1e-9 for name, each in bounds.items()}
            # Wilson's interval, with the same credit for a finite run.
            low, high = wilson(fmean(plain[:size]), size * (len(every) - 1) / (len(every) - size))
            rows.append(row | {"width": found.accuracy.high - found.accuracy.low, "plain width": high - low})
    return {
        size: {name: fmean(row[name] for row in rows) for name in rows[0]} for size, rows in results.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--samples", type=int, default=1000)
    args = parser.parse_args()
    runs = {name: invented(each) for name, each in PATTERNS.items()} | {"uneven epochs": uneven_epochs()}
    if args.folder:
        runs = {args.folder.name: scored(args.folder)}
    for name, (records, truth) in runs.items():
        for size, figures in measure(records, truth, args.samples).items():
            print(f"{name:24} {size:4}", *(f"{key} {value:6.1%}" for key, value in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
