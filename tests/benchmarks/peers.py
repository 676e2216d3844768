"""cujspec beside Inspect AI and Math-Verify, on the same labelled rows. Needs inspect-ai and math-verify.

Usage: peers.py [SET…]. Each tool is a process of its own, timed from its start to its exit.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import DATA, measured, read_rows, write_rows

SETS = ("gsm8k", "math500", "math-solutions", "math-hard")
MATH_VERIFY = """
import json
from math_verify import parse, verify

gold = {task["id"]: parse("$%s$" % task["expected"]) for task in map(json.loads, open("tasks.jsonl", "rb"))}
rows = map(json.loads, open("outputs.jsonl", "rb"))
print(json.dumps([verify(gold[row["id"]], parse(row["output"])) for row in rows]))
"""
# `inspect score` stops at the first target that math() cannot parse, so the scorer is called in a loop.
INSPECT_MATH = """
import asyncio, json
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Target, math
from inspect_ai.solver import TaskState

gold = {task["id"]: Target(str(task["expected"])) for task in map(json.loads, open("tasks.jsonl", "rb"))}

async def accepts(scorer, row):
    output = ModelOutput.from_content("mockllm/model", row["output"])
    try:
        score = await scorer(TaskState("mockllm/model", 1, 1, "", [], output=output), gold[row["id"]])
    except ValueError:
        return False
    return score.value == "C"

async def main(scorer):
    print(json.dumps([await accepts(scorer, json.loads(line)) for line in open("outputs.jsonl", "rb")]))

asyncio.run(main(math()))
"""


def by_cujspec(folder, rows, name):
    # A task that the proof refuses is set aside, and its outputs count as rejected.
    checked = json.loads(
        measured(folder, "cujspec", "check", "spec.cuj.yaml", "--format", "json", ok=(0, 1)).stdout
    )
    refused = {each["task"]: each["code"] for each in checked["diagnostics"] if each["severity"] == "error"}
    with (folder / "spec.cuj.yaml").open("a") as spec:
        spec.write(f"exclude: {json.dumps(refused)}\n")
    shutil.rmtree(folder / "cache", ignore_errors=True)
    cost = measured(folder, "cujspec", "score", "spec.cuj.yaml", "outputs.jsonl", "-o", "run", ok=(0, 3))
    records = read_rows(folder / "run" / "status.jsonl")
    right = {(each["id"], each["epoch"]) for each in records if each["status"] == "correct"}
    return cost, [(row["id"], row["epoch"]) in right for row in rows]


def by_math_verify(folder, rows, name):
    cost = measured(folder, "python", "-c", MATH_VERIFY)
    return cost, json.loads(cost.stdout)


def by_inspect(folder, rows, name):
    if name != "gsm8k":
        cost = measured(folder, "python", "-c", INSPECT_MATH)
        return cost, json.loads(cost.stdout)
    from inspect_ai import log
    from inspect_ai.model import ModelOutput

    tasks = {task["id"]: task for task in read_rows(folder / "tasks.jsonl")}
    samples = [
        log.EvalSample(
            id=number,
            epoch=1,
            input=tasks[row["id"]].get("prompt", ""),
            target=str(tasks[row["id"]]["expected"]),
            output=ModelOutput.from_content("mockllm/model", row["output"]),
        )
        for number, row in enumerate(rows, 1)
    ]
    about = log.EvalSpec(
        created="2026-01-01T00:00:00+00:00",
        task=name,
        dataset=log.EvalDataset(samples=len(rows)),
        model="mockllm/model",
        config=log.EvalConfig(),
    )
    log.write_eval_log(log.EvalLog(status="success", eval=about, samples=samples), str(folder / "log.eval"))
    scorer = ("match", "-S", "numeric=true")
    options = ("--action", "overwrite", "--overwrite", "--display", "none")
    cost = measured(folder, "inspect", "score", "log.eval", "--scorer", *scorer, *options)
    scored = sorted(log.read_eval_log(str(folder / "log.eval")).samples, key=lambda sample: sample.id)
    return cost, [any(score.value == "C" for score in (sample.scores or {}).values()) for sample in scored]


def main(names):
    print("| set | tool | right rejected | wrong accepted | seconds | MiB |\n|---|---|--:|--:|--:|--:|")
    for name in names:
        rows = read_rows(DATA / name / "outputs.jsonl")
        for tool, grade in (
            ("cujspec", by_cujspec),
            ("Math-Verify", by_math_verify),
            ("Inspect", by_inspect),
        ):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                for file in ("spec.cuj.yaml", "tasks.jsonl"):
                    shutil.copyfile(DATA / name / file, folder / file)
                write_rows(
                    folder / "outputs.jsonl", ({k: row[k] for k in ("id", "epoch", "output")} for row in rows)
                )
                cost, verdicts = grade(folder, rows, name)
            pairs = [(row["label"], verdict) for row, verdict in zip(rows, verdicts, strict=True)]
            rejected, accepted = pairs.count((True, False)), pairs.count((False, True))
            print(
                f"| {name} | {tool} | {rejected} | {accepted} | {cost.seconds:.1f} | {cost.mib:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
