"""Suites and runs in memory, for the tests of analysis and reports.

A task's results are a string with one letter an epoch: c correct, i incorrect, u unscored, e error, - missing.
"""

from decimal import Decimal
from pathlib import Path

from cujspec.analysis.summary import RunFacts, summarize
from cujspec.analysis.tally import Tally
from cujspec.graders.failures import run_check
from cujspec.graders.registry import build_grader
from cujspec.spec.model import Suite, Task
from cujspec.spec.plan import Gate, Plan

LOCKED = {"kind": "locked", "locked_at": "2026-01-01T00:00:00Z"}
NUMBER = build_grader("number")
STATUS = {"c": "correct", "i": "incorrect", "u": "unscored", "e": "error"}


def exact(options):
    return {key: Decimal(str(value)) if isinstance(value, float) else value for key, value in options.items()}


def gate(**options):
    return Gate(**{"name": "g"} | exact(options))


def suite_of(tasks, gates=(), plan=None, **members):
    """`tasks` is their number, or the options of each. Their ids are t0, t1 and so on."""
    options = [{}] * tasks if isinstance(tasks, int) else tasks
    made = [
        Task(**{"id": f"t{at}", "expected": str(at), "grader": NUMBER} | each)
        for at, each in enumerate(options)
    ]
    return Suite(
        **{"name": "suite", "hash": "ab" * 32, "task_hashes": {task.id: "same" for task in made}} | members,
        root=Path(),
        tasks={task.id: task for task in made},
        gates=tuple(gates),
        plan=None if plan is None else Plan(**exact(plan)),
    )


def records_of(results):
    for at, letters in enumerate(results):
        for epoch, letter in enumerate(letters, 1):
            if letter != "-":
                yield {"id": f"t{at}", "epoch": epoch, "status": STATUS[letter]}


def graded(suite, task_id, output, epoch=1):
    task = suite.tasks[task_id]
    verdict = run_check(task.grader.bind(task), output)
    return {"id": task_id, "epoch": epoch, "output": output} | verdict.as_data()


def tally_of(suite, records):
    tally = Tally(suite)
    for record in records:
        tally.add(record)
    return tally


def summary_of(suite, records, **facts):
    return summarize(suite, RunFacts(**{"registration": LOCKED} | facts), tally_of(suite, records))


def run_of(results, gates=(), *, tasks=None, plan=None, **facts):
    """The summary of a locked run whose plan has as many epochs as the results."""
    suite = suite_of(tasks or len(results), gates, {"epochs": len(results[0])} | (plan or {}))
    return summary_of(suite, records_of(results), **facts)


AWKWARD = (
    '=1+1 </script><img src=x onerror="document.title=1"> <!-- ]]> [/INST] | **b** [a](b) @team {{ 1 }}'
    " \x1b[2J \x00 \ud800 \u202e \uffff\r\n# PASSED"
)


def awkward_run():
    """A summary and its records, with text that means something to each format wherever text can stand."""
    tasks = [{"lane": AWKWARD, "prompt": AWKWARD, "waive": {"echo": AWKWARD}}] * 3 + [{"id": AWKWARD}]
    suite = suite_of(
        tasks, [gate(name=AWKWARD, lane=AWKWARD, min=0.5)], name=AWKWARD, exclude={AWKWARD * 2: AWKWARD}
    )
    texts = dict.fromkeys(("answer", "output", "explanation", "reason", "failure_mode"), AWKWARD)
    records = [each | texts for each in (*records_of("iii"), {"id": AWKWARD, "epoch": 1, "status": "error"})]
    amendment = {"at": "today", "reason": AWKWARD, "weakened": [AWKWARD]}
    return summary_of(suite, records, registration=LOCKED | {"amendments": [amendment]}), records
