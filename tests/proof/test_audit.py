import json
import re
import sys

import pytest
from click.testing import CliRunner
from inspect_support import needs_inspect
from support import SHARED, needs_shared, read_rows, write, write_rows

from cujspec import InputError, audit
from cujspec.cli import main

GRADERS = r"""
import re
import cujspec

def substring(output, expected):
    return all(each.lower() in output.lower() for each in ([expected] if isinstance(expected, str) else expected))

def sound(output, task):
    return cujspec.grader("number").grade(output, task.expected)

def gsm(output, expected): return "####" in output and expected.split("#### ")[-1] in output
def percent(output, expected): return 100 if output == expected else 20
def never(output, expected): return False
def fragile(output, expected): return float(output) == float(expected)
def shrugs(output, expected): return output == expected or None
def chatty(output, expected): return "yes"

def swapped(gold, pred): return gold in pred
def unnamed(a, b, /): return b in a
def backwards(a, b, needed): return a in b
def wrapped(*args, **kwargs): return substring(*args, **kwargs)
def blind(output): return True
def by_answer(answer, gold): return gold in answer
def any_of(prediction, references): return any(each in prediction for each in references if len(each) > 1)
def by_column(response, answer): return answer in response
async def later(response, target): return {"score": float(target in response), "note": "x"}
def halves(output, expected): return (0.5 * (expected in output), "why")
def trl(completions, answer, **kwargs): return [2.0 * (a in c[0]["content"]) for c, a in zip(completions, answer)]
def trl_kwargs(prompts, completions, **kwargs): return [a in c for c, a in zip(completions, kwargs["answer"])]
def verl(data_source, solution_str, ground_truth, extra_info=None):
    found = re.search(r"#### (.*)", solution_str)
    return 0 if not found else 1.0 if ground_truth in found[1] else 0.1
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    write(tmp_path / "g.py", GRADERS)
    write(tmp_path / "pack/__init__.py", "")
    write(tmp_path / "pack/rule.py", "def holds(part, whole): return part in whole")
    write(tmp_path / "pack/main.py", "from .rule import holds\ndef grade(pred, ref): return holds(ref, pred)")
    write(tmp_path / "t.csv", "question,answer\nSix times seven?,42\n")
    monkeypatch.chdir(tmp_path)


def run_audit(*args):
    return CliRunner().invoke(main, ["audit", *args])


def examples(found, probe):
    faults = next(each.faults for each in found.probes if each.probe == probe)
    return [(fault.example.outcome, fault.example.trial.probe.output) for fault in faults]


@pytest.mark.parametrize(
    ("grader", "options"),
    [
        *(
            (f"g.py:{name}", {})
            for name in (
                "swapped",
                "unnamed",
                "by_answer",
                "any_of",
                "by_column",
                "later",
                "trl",
                "trl_kwargs",
                "verl",
            )
        ),
        ("g.py:backwards(expected, output, needed=None)", {}),
        ("g.py:wrapped", {}),
        ("g.py:halves", {"threshold": 0.5}),
        ("pack/main.py:grade", {}),
        ("pack.main:grade", {}),
    ],
)
def test_common_signatures_are_called_the_right_way_round(grader, options):
    found = audit(grader, "t.csv", **options)
    assert ("accepts", "#### 142" if "verl" in grader else "142") in examples(found, "near_miss")
    assert examples(found, "empty") == []


def test_exit_statuses_and_json():
    done = {
        name: run_audit(f"g.py:{name}", "--format", "json") for name in ("sound", "substring", "never", "no")
    }
    assert {name: each.exit_code for name, each in done.items()} == {
        "sound": 0,
        "substring": 1,
        "never": 3,
        "no": 2,
    }
    sound, fooled = (json.loads(done[name].stdout) for name in ("sound", "substring"))
    assert (sound["ok"], sound["formats"], fooled["formats"]) == (True, ["number"], ["number", "text"])
    negation = next(each for each in fooled["probes"] if each["probe"] == "negation")
    assert (negation["tried"], negation["fooled"], negation["broke"]) == (8, 8, 0)
    assert negation["faults"][0]["example"]["output"] == "The answer is not 42"


def test_a_crash_or_a_shrug_is_not_counted_as_a_rejection():
    for name in ("fragile", "shrugs"):
        empty = next(each for each in audit(f"g.py:{name}", "t.csv").probes if each.probe == "empty")
        assert (empty.tried, empty.fooled, empty.broke) == (2, 0, 2)
    done = run_audit("g.py:chatty", "t.csv")
    assert (done.exit_code, "it returned 'yes', which is no bool" in done.stdout) == (3, True)


def test_a_task_whose_right_answer_fails_is_a_fault_and_is_not_probed(tmp_path):
    rows = [{"n": "a", "q": "Spell out 42.", "want": "42"}, {"n": "b", "q": "Where?", "want": "Rome"}]
    write_rows(tmp_path / "t.jsonl", rows)
    done = run_audit("g.py:sound", "t.jsonl", "--map", "id=n,prompt=q,expected=want", "--waive", "hedge")
    assert done.exit_code == 1
    assert re.findall(r"^(\w+)\n.*\n    1 task: (\w)", done.stdout, re.MULTILINE) == [
        ("gold", "b"),
        ("echo", "a"),
    ]
    assert ("did not pass: 1 task" in done.stdout, "\nhedge" in done.stdout) == (True, False)


def test_a_command_and_a_stated_tolerance(tmp_path):
    write(tmp_path / "near.py", "import sys\nsys.exit(abs(float(input()) - float(sys.argv[1])) > 1)")
    command = f'"{sys.executable}" -S near.py {{expected}}'
    assert examples(audit(command, "t.csv", waive=["variant"]), "near_miss") == [("accepts", "43")]
    tolerant = audit(command, "t.csv", answer_format="{type: number, tolerance: {abs: 1}}", waive=["variant"])
    assert tolerant.verdict == "held"


def test_a_list_means_every_item_and_mapped_aliases_mean_any(tmp_path):
    write_rows(tmp_path / "t.jsonl", [{"all": ["35", "149"]}, {"all": ["12", "Room 12"]}])
    misses = next(each for each in audit("g.py:substring", "t.jsonl").probes if each.probe == "near_miss")
    longer = next(fault for fault in misses.faults if "in front" in fault.what)
    assert (longer.tasks, longer.example.trial.probe.output) == (("1",), "149; 135")
    gold = audit("g.py:any_of", "t.jsonl", columns={"aliases": "all"}, limit=1).probes[0]
    assert (gold.tried, gold.fooled) == (2, 0)


def test_a_worked_solution_is_probed_by_its_final_answer(tmp_path):
    write_rows(tmp_path / "t.jsonl", [{"question": "Six sevens?", "answer": "6 * 7 = 42\n#### 42"}])
    assert ("accepts", "#### 142") in examples(audit("g.py:gsm", "t.jsonl"), "near_miss")


def test_a_grader_does_not_hold_for_want_of_probes(tmp_path):
    passage = {"answer": "def f(x):\n    return [x, x]"}
    done = run_audit("g.py:substring", str(write_rows(tmp_path / "t.jsonl", [passage])))
    assert (done.exit_code, "too easy" in done.stdout) == (3, True)
    done = run_audit("g.py:substring", str(write_rows(tmp_path / "t.jsonl", [passage, {"answer": "42"}])))
    assert (done.exit_code, "denial or hedge: 1 task." in done.stdout) == (1, True)


def test_a_grader_that_rejects_nothing_may_be_misread():
    assert "It rejected nothing" in run_audit("g.py:percent", "t.csv").stdout
    assert "It rejected nothing" not in run_audit("g.py:percent", "t.csv", "--threshold", "100").stdout


def test_a_spec_lends_its_tasks_and_formats(tmp_path):
    write(
        tmp_path / "s.cuj.yaml",
        "cujspec: 1\ntasks: [{id: a, expected: 12, grader: {type: number, frame: '= {answer}'}}]",
    )
    assert ("accepts", "= 112") in examples(audit("g.py:substring", "s.cuj.yaml"), "near_miss")


@pytest.mark.parametrize(
    ("grader", "options", "message"),
    [
        ("match()", {}, "names no grader"),
        ("g.py:blind", {}, "takes the expected answer"),
        ("no-such-program {expected}", {}, "not on the PATH"),
        ("g.py:never", {"timeout": float("nan")}, "seconds above 0"),
        ("gone.py:f", {}, "there is no file"),
        ("g.py:backwards", {}, "nothing is known to pass as `needed`"),
        ("g.py:never(outptu)", {}, "did you mean `output`"),
        ("g.py:never(x=open('f'))", {}, "write Python literals"),
        ("cat | grep {expected}", {}, "not run by a shell"),
        ("grep {expected} 2>log", {}, "not run by a shell"),
        ("inspect:model_graded_qa", {}, "asks a model"),
        ("g.py:never", {"tasks": "t.csv", "columns": {"expected": "anser"}}, "did you mean `answer`"),
        ("g.py:never", {"tasks": "t.csv", "answer_format": "date"}, "task `1`: the expected answer"),
        ("g.py:never", {"answer_format": "numbr"}, "did you mean `number`"),
        ("g.py:never", {"frame": "####"}, "no place for the answer"),
    ],
)
def test_bad_usage_names_the_mend(grader, options, message):
    with pytest.raises(InputError, match=message):
        audit(grader, **options)


class TestInspect:
    pytestmark = needs_inspect

    def test_the_faults_of_match_and_includes_are_found_unaided(self):
        match = audit("inspect:match()")
        assert ("accepts", "142") in examples(match, "near_miss")
        assert ("rejects", "42.00") in examples(match, "variant")
        assert examples(audit("inspect:includes"), "negation") == [("accepts", "The answer is not 42")]
        assert examples(audit("inspect:match(numeric=True)", "t.csv"), "near_miss") == []


@needs_shared
def test_a_substring_grader_on_webarena():
    file = SHARED / "data/webarena/tasks.jsonl"
    rows, found = read_rows(file), {each.probe: each for each in audit("g.py:substring", file).probes}
    echoed = [
        row["id"]
        for row in rows
        if all(each.lower() in row["prompt"].lower() for each in row["must_include"])
    ]
    assert (list(found["echo"].tasks), len(echoed)) == (echoed, 13)
    numbers = {
        row["id"] for row in rows if any(re.fullmatch(r"0|[1-9]\d*", each) for each in row["must_include"])
    }
    longer = {
        task for fault in found["near_miss"].faults if "digit added" in fault.what for task in fault.tasks
    }
    assert numbers and numbers <= longer
