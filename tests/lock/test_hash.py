"""Every edit that decides a result changes the hash and shows in the diff, and no other does either."""

import copy
import csv
import io
import json
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.lock.diff import Side, changes_between
from cujspec.spec.load import resolve_suite

SEEDED = settings(derandomize=True, deadline=None, max_examples=30)
SPEC = {
    "cujspec": 1,
    "name": "all",
    "include": ["common.cuj.yaml"],
    "graders": {
        "money": {
            "type": "number",
            "tolerance": {"abs": 0.25},
            "fixtures": [{"expected": "5", "good": ["5"], "bad": ["6"]}],
        },
        "own": {"type": "python", "call": "grade.py:grade", "depends": ["helper.py"]},
    },
    "tasks": [
        {
            "id": "a",
            "lane": "x",
            "prompt": "Line one\nline two",
            "expected": "7",
            "aliases": ["8"],
            "vars": {"n": 1, "m": [True, "t"]},
            "grader": "money",
            "waive": {"echo": "it quotes"},
        },
        {"id": "b", "prompt": "Pick", "expected": "red", "choices": ["red", "blue"], "grader": "words"},
        {"id": "c", "prompt": "Say", "expected": "hi", "grader": "own", "fixtures": {"bad": ["ho"]}},
        {
            "id": "d",
            "prompt": "Mend",
            "workspace": "repo",
            "grader": {"type": "tests"},
            "expected": {"dir": "fixed"},
        },
        {"id": "e", "prompt": "Out", "expected": "1", "grader": "money"},
        {"from": "rows.csv", "grader": "money"},
    ],
    "exclude": {"e": "it is wrong"},
    "plan": {"baseline": 0.5, "mde": 0.25, "on_finding": {"underpowered": "hold"}},
    "agent": {"timeout": 30},
    "gates": [{"name": "ship", "min": 0.5}, {"name": "few", "metric": "reason.refusal", "max": 0.25}],
}
ROWS = [["id", "prompt", "expected", "note"], ["r1", "First\nrow", "1", "n"], ["r2", "Second", "2", "n"]]
FILES = {
    "common.cuj.yaml": "cujspec: 1\ngraders:\n  words: {type: text}\n",
    "grade.py": "def grade(output, task):\n    return output == task.expected\nother = grade\n",
    "helper.py": "X = 1\n",
    "repo/.gitignore": "*.log\n",
    "repo/app.py": "VALUE = 0\n",
    "repo/sub/test_app.py": "def test_it():\n    pass\n",
    "fixed/app.py": "VALUE = 1\n",
}
# Each leaves the meaning as it is.
HARMLESS = {
    "name": lambda spec: spec.update(name="other"),
    "description": lambda spec: spec.update(description="A suite."),
    "task description": lambda spec: spec["tasks"][0].update(description="A task."),
    "gate description": lambda spec: spec["gates"][0].update(description="A gate."),
    "grader description": lambda spec: spec["graders"]["money"].update(description="A grader."),
    "task defaults": lambda spec: spec["tasks"][1].update(
        split="dev", should_decline=False, aliases=[], vars={}
    ),
    "plan defaults": lambda spec: spec["plan"].update(confidence=0.95, power=0.8, epochs=1),
    "agent defaults": lambda spec: spec["agent"].update(on_failure="error", max_attempts=3),
    "gate defaults": lambda spec: spec["gates"][0].update(metric="accuracy", use="estimate"),
    "grader defaults": lambda spec: spec["graders"]["money"].update(extract="auto", percent="ignore"),
    "number spelling": lambda spec: spec["agent"].update(timeout=30.0),
    "unquoted answer": lambda spec: spec["tasks"][0].update(expected=7),
    "lone item": lambda spec: spec["tasks"][0].update(aliases="8"),
    "shorthand": lambda spec: spec["tasks"][3].update(workspace={"path": "./repo/"}, grader="tests"),
    "grader in place": lambda spec: spec["tasks"][1].update(grader={"type": "text"}),
    "column named": lambda spec: spec["tasks"][5].update(prompt="{{ prompt }}"),
    "unused grader": lambda spec: spec["graders"].update(spare={"type": "exact"}),
}
DECISIVE = {
    "id": lambda spec: spec["tasks"][1].update(id="z"),
    "prompt": lambda spec: spec["tasks"][0].update(prompt="Line one line two"),
    "answer's spelling": lambda spec: spec["tasks"][0].update(expected="7.0"),
    "lane": lambda spec: spec["tasks"][0].update(lane="y"),
    "split": lambda spec: spec["tasks"][0].update(split="holdout"),
    "alias": lambda spec: spec["tasks"][0]["aliases"].append("9"),
    "true for 1": lambda spec: spec["tasks"][0]["vars"].update(n=True),
    "text for 1": lambda spec: spec["tasks"][0]["vars"].update(n="1"),
    "1.0 for 1": lambda spec: spec["tasks"][0]["vars"].update(n=1.0),
    "a tag for 1": lambda spec: spec["tasks"][0]["vars"].update(n={"#number": "1"}),
    "null var": lambda spec: spec["tasks"][0]["vars"].update(k=None),
    "choices' order": lambda spec: spec["tasks"][1]["choices"].reverse(),
    "choices hidden": lambda spec: spec["tasks"][1].update(show_choices=False),
    "waiver": lambda spec: spec["tasks"][0]["waive"].update(hedge="why"),
    "waiver's reason": lambda spec: spec["tasks"][0]["waive"].update(echo="other"),
    "task fixture": lambda spec: spec["tasks"][2].pop("fixtures"),
    "fixture's side": lambda spec: spec["tasks"][2].update(fixtures={"good": ["ho"]}),
    "grader fixture": lambda spec: spec["graders"]["money"]["fixtures"][0].pop("bad"),
    "tolerance": lambda spec: spec["graders"]["money"].update(tolerance={"rel": 0.25}),
    "normalizer": lambda spec: spec["graders"]["money"].update(normalize=["strip"]),
    "pinned": lambda spec: spec["graders"]["money"].update(pinned="Digits only."),
    "function": lambda spec: spec["graders"]["own"].update(call="grade.py:other"),
    "dependency": lambda spec: spec["graders"]["own"].pop("depends"),
    "setup": lambda spec: spec["tasks"][3].update(workspace={"path": "repo", "setup": ["make"]}),
    "task": lambda spec: spec["tasks"].pop(1),
    "exclusion": lambda spec: spec["exclude"].update(r1="hard"),
    "exclusion's reason": lambda spec: spec["exclude"].update(e="other"),
    "baseline": lambda spec: spec["plan"].update(baseline=0.51),
    "epochs": lambda spec: spec["plan"].update(epochs=2),
    "finding": lambda spec: spec["plan"].pop("on_finding"),
    "agent": lambda spec: spec.pop("agent"),
    "threshold": lambda spec: spec["gates"][0].update(min=0.49999999999),
    "min for max": lambda spec: spec["gates"][0].update(max=spec["gates"][0].pop("min")),
    "gate": lambda spec: spec["gates"].pop(),
}


def lay_out(folder, spec=SPEC, rows=ROWS, files=None, line_end="\n", dump=json.dumps):
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(rows)
    for name, text in (
        FILES | {"rows.csv": table.getvalue(), "s.cuj.yaml": dump(spec)} | (files or {})
    ).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.replace("\n", line_end).encode())
    return folder / "s.cuj.yaml"


def resolved(**parts):
    with tempfile.TemporaryDirectory() as scratch:
        return resolve_suite(lay_out(Path(scratch), **parts))


def edited(*edits):
    spec = copy.deepcopy(SPEC)
    for each in edits:
        each(spec)
    return spec


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def base():
    return resolved()


def assert_differs(base, other):
    assert other.hash != base.hash
    assert changes_between(Side.of_suite(base), Side.of_suite(other))


@SEEDED
@given(
    st.sets(st.sampled_from(sorted(HARMLESS))),
    st.randoms(use_true_random=True),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([True, False, None]),
)
def test_no_harmless_edit_changes_the_hash(base, names, random, line_end, flow):
    spec = shuffled(edited(*(HARMLESS[name] for name in sorted(names))), random)
    random.shuffle(spec["tasks"])
    random.shuffle(spec["gates"])
    columns = random.sample(range(4), 4)
    body = [[*row[:3], str(random.random())] for row in random.sample(ROWS[1:], 2)]
    rows = [[row[index] for index in columns] for row in (ROWS[0], *body)]

    def dump(data):
        text = yaml.safe_dump(data, sort_keys=False, default_flow_style=flow, indent=random.choice([2, 4]))
        return f"\ufeff# A comment.\n\n{text}\n# Another.\n"

    clutter = {"repo/run.log": "x", "repo/__pycache__/app.pyc": "x", "notes.txt": "x"}
    other = resolved(spec=spec, rows=rows, files=clutter, line_end=line_end, dump=dump)
    assert (other.hash, other.task_hashes) == (base.hash, base.task_hashes)
    assert not changes_between(Side.of_suite(base), Side.of_suite(other))


def test_the_folder_and_the_way_to_it_do_not_count(base, tmp_path, monkeypatch):
    lay_out(tmp_path / "one")
    shutil.move(tmp_path / "one", tmp_path / "other place")
    monkeypatch.chdir(tmp_path / "other place" / "repo")
    Path("../s.cuj.yaml").rename("../renamed.cuj.yaml")
    assert resolve_suite(Path("../renamed.cuj.yaml")).hash == base.hash


def test_a_datasets_form_does_not_count(base):
    rows = "".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) + "\n" for row in ROWS[1:])
    spec = edited(lambda spec: spec["tasks"][5].update({"from": "rows.jsonl"}))
    assert resolved(spec=spec, files={"rows.jsonl": rows}).hash == base.hash


def test_a_model_counts_but_not_its_address():
    def judged(rubric="It is kind.", **model):
        roles = {"panel": [{"model": "m", "base_url": "http://one.invalid", "api_key_env": "A"} | model]}
        return resolved(spec=SPEC | {"roles": roles, "judges": {"kind": {"role": "panel", "rubric": rubric}}})

    assert judged(base_url="http://two.invalid", api_key_env="B").hash == judged().hash
    assert_differs(judged(), judged(model="n"))
    assert_differs(judged(), judged(rubric="It is brief."))


def test_each_decisive_edit_gives_a_hash_of_its_own(base):
    hashes = {base.hash: "none"}
    for name, each in DECISIVE.items():
        other = resolved(spec=edited(each))
        assert hashes.setdefault(other.hash, name) == name
        assert_differs(base, other)


@SEEDED
@given(st.sampled_from([1, 2]), st.sampled_from([0, 1, 2]), st.text("0123456789", min_size=1, max_size=3))
def test_any_cell_that_is_used_counts_for_its_own_task_only(base, row, column, more):
    rows = copy.deepcopy(ROWS)
    rows[row][column] += more
    other = resolved(rows=rows)
    assert_differs(base, other)
    assert [id_ for id_, hash_ in base.task_hashes.items() if other.task_hashes.get(id_) != hash_] == [
        f"r{row}"
    ]


@SEEDED
@given(st.sampled_from(sorted(FILES)[1:]), st.integers(1, 8), st.sampled_from(" x\t\n#é"))
def test_even_a_comment_in_a_named_file_counts(base, name, at, character):
    assert_differs(base, resolved(files={name: f"{FILES[name]}#{'-' * at}{character}"}))


@pytest.mark.parametrize(
    "files",
    [
        {"repo/new.py": ""},
        {"repo/sub/test_app.py": None},
        {"repo/sub/test_app.py": None, "repo/test_app.py": FILES["repo/sub/test_app.py"]},
        {"common.cuj.yaml": FILES["common.cuj.yaml"].replace("text", "exact")},
    ],
)
def test_a_file_that_comes_goes_or_moves_counts(base, files):
    assert_differs(base, resolved(files=files))


def test_line_ends_count_in_a_binary_file():
    assert_differs(resolved(files={"repo/a.bin": "\0\n"}), resolved(files={"repo/a.bin": "\0\r\n"}))
