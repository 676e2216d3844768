import json

import pytest
from lock_support import commit_all, edit, git, run, sums
from support import write

from cujspec.data import from_json
from cujspec.graders.differences import grader_changes
from cujspec.lock.diff import Side, change_lines, changes_between, changes_markdown
from cujspec.options.changes import Pair

W, T, C = "weakens", "tightens", "changes"
NUMBER, TEXT = {"type": "number"}, {"type": "text"}
LOOSE = NUMBER | {"tolerance": {"abs": 1}}


def changes(old, new, counts=({}, {})):
    sides = (
        Side("", from_json(json.dumps(form)), each) for form, each in zip((old, new), counts, strict=True)
    )
    return changes_between(*sides)


def both_ways(old, new):
    return tuple(
        "+".join(sorted({each.effect for each in changes(*pair)})) for pair in ((old, new), (new, old))
    )


def task(**members):
    return {"tasks": {"t": members}}


def graded(kind, **options):
    return task(grader={"type": kind, **options})


def gate(**terms):
    return {"gates": {"g": {"name": "g", **terms}}}


def schema(**keywords):
    return graded("schema", schema={"properties": {"n": keywords}})


def judge(**options):
    return {"judges": {"j": {"role": "r", "rubric": "Kind.", **options}}}


# Each weakens one way, and tightens the other.
LOOSER = [
    (gate(min=0.9), gate(min=0.8)),
    (gate(max=0.1), gate(max=0.2)),
    (gate(max_drop=0), gate(max_drop=0.01)),
    (gate(min=0.5, max=0.9), gate(min=0.5)),
    (gate(min=0.5, use="interval"), gate(min=0.5)),
    (gate(min=0.5), gate(min=0.5, metric="pass@3")),
    (gate(min=0.5, metric="pass^3"), gate(min=0.5, metric="pass^2")),
    (gate(min=0.5), gate(min=0.5, metric="mean_score")),
    (gate(max=0.5, metric="pass@3"), gate(max=0.5)),
    (gate(min=0.5), {}),
    ({"plan": {"baseline": 0.7}}, {"plan": {"baseline": 0.6}}),
    ({"plan": {"mde": 0.1}}, {"plan": {"mde": 0.2}}),
    ({"plan": {"mde": 0.1}}, {}),
    ({}, {"plan": {"confidence": 0.9}}),
    ({"plan": {"power": 0.9}}, {}),
    ({"plan": {"epochs": 3}}, {}),
    ({"plan": {"on_finding": {"underpowered": "hold"}}}, {}),
    ({"plan": {"on_finding": {"uniform-lane": "hold"}}}, {}),
    ({}, {"plan": {"on_finding": {"uniform-lane": "warn"}}}),
    ({}, {"plan": {"on_finding": {"multiple-failure-modes": "warn"}}}),
    ({}, {"agent": {"timeout": 601}}),
    ({"agent": {"max_attempts": 2}}, {}),
    ({"agent": {"on_failure": "incorrect"}}, {}),
    (task(), {"exclude": {"t": "hard"}}),
    (task(), task(aliases=["b"])),
    (task(), task(waive={"hedge": "why"})),
    (task(fixtures={"bad": ["x"]}), task()),
    (task(fixtures={"good": ["x", "y"]}), task(fixtures={"good": ["y"]})),
    (task(judges=["j"]), task()),
    (task(grader=TEXT), task()),
    (task(choices=["a", "b", "c"]), task(choices=["a", "b"])),
    (task(workspace={"path": "w"}), task(workspace={"path": "w", "ignore": ["tests/"]})),
    (graded("number"), graded("number", tolerance={"rel": 0.01})),
    (graded("number", tolerance={"abs": 1}), graded("number", tolerance={"abs": 2})),
    (graded("exact"), graded("exact", normalize=["casefold"])),
    (graded("exact", normalize=[{"round": 3}]), graded("exact", normalize=[{"round": 1}])),
    (
        graded("exact", normalize=[{"map": {"a": "b"}}]),
        graded("exact", normalize=[{"map": {"a": "b", "c": "b"}}]),
    ),
    (graded("exact"), graded("exact", extract="auto")),
    (graded("number", extract="boxed"), graded("number")),
    (graded("regex", extract="auto"), graded("regex")),
    (graded("regex"), graded("regex", source="transcript")),
    (graded("text"), graded("text", match="contains")),
    (graded("text", match="contains_all"), graded("text", match="contains")),
    (graded("text"), graded("text", waive={"hedge": "why"})),
    (graded("text", fixtures=[{"expected": "a", "bad": ["b"]}]), graded("text")),
    (graded("list", ordered=True), graded("list")),
    (graded("list", of=NUMBER), graded("list", of=LOOSE)),
    (graded("json"), graded("json", extra_keys=True)),
    (graded("json"), graded("json", matchers=True)),
    (graded("tool_calls", require=["a", "b"]), graded("tool_calls", require="a")),
    (graded("tool_calls", at_most={"a": 1}), graded("tool_calls", at_most={"a": 2})),
    (graded("tool_calls", at_most={"a": 1, "b": 0}), graded("tool_calls", at_most={"a": 1})),
    (graded("tool_calls"), graded("tool_calls", normalize="casefold")),
    (graded("json", strict_types=True), graded("json")),
    (graded("json"), graded("json", unordered=["$.a"])),
    (graded("json"), graded("json", fields={"$.a": LOOSE})),
    (graded("json", fields={"$.a": NUMBER}), graded("json", fields={"$.a": LOOSE})),
    (graded("tool_calls"), graded("tool_calls", order="any")),
    (graded("tool_calls"), graded("tool_calls", only=["a"])),
    (graded("tool_calls", only=["a", "b"]), graded("tool_calls", only=["a"])),
    (graded("ast", forbid=[{"call": "eval"}]), graded("ast")),
    (graded("tests", require=["test_a"]), graded("tests")),
    (graded("tests", protect=["tests/"]), graded("tests")),
    (graded("tests"), graded("tests", timeout=61)),
    (graded("tests"), graded("tests", memory=0)),
    (graded("python", depends=["a.py"]), graded("python")),
    (graded("python"), graded("python", answer_format="none")),
    (graded("schema", schema={"required": ["a", "b"]}), graded("schema", schema={"required": ["a"]})),
    (schema(enum=[1]), schema(enum=[1, 2])),
    (schema(minimum=1, type="number"), schema(minimum=0, type="number")),
    (schema(additionalProperties=False, type="object"), schema(type="object")),
    (graded("all", of=[NUMBER, TEXT]), graded("all", of=[TEXT])),
    (graded("any", of=[TEXT]), graded("any", of=[NUMBER, TEXT])),
    (graded("all", of=[TEXT, NUMBER]), graded("all", of=[LOOSE, TEXT])),
    (graded("all", of=[TEXT, NUMBER]), graded("any", of=[TEXT, NUMBER])),
    (graded("text"), graded("any", of=[TEXT, NUMBER])),
    (graded("all", of=[TEXT, NUMBER]), graded("text")),
    (graded("not", of=[LOOSE]), graded("not", of=[NUMBER])),
    (
        graded("not", of=[{"type": "any", "of": [TEXT, NUMBER]}]),
        graded("not", of=[{"type": "any", "of": [TEXT]}]),
    ),
    (graded("not", of=[TEXT]), graded("not", of=[TEXT | {"waive": {"hedge": "why"}}])),
    (graded("not", of=[{"type": "not", "of": [NUMBER]}]), graded("not", of=[{"type": "not", "of": [LOOSE]}])),
    (judge(trials=3), judge(trials=2)),
    (judge(reducer="majority"), judge(reducer="mode")),
    (judge(calibration={"min_kappa": 0.7}), judge(calibration={"min_kappa": 0.5})),
    (judge(calibration={"min_kappa": 0.7}), judge()),
    (judge(fixtures=[{"prompt": "p", "bad": ["b"]}]), judge()),
]
# Each weakens one way, and only changes the other.
LOST = [
    (task(), {}),
    (task(split="holdout"), task()),
    (gate(min=0.5), gate(min=0.5, lane="easy")),
    (gate(min=0.5, split="holdout"), gate(min=0.5, split="dev")),
    (task(lane="x") | gate(min=0.5, lane="x"), task(lane="y") | gate(min=0.5, lane="x")),
    (graded("tests", files={"test_a.py": "x"}), graded("tests")),
    ({"sealed": {"h.sealed": {"ciphertext": "1", "id": "", "entry": {}}}}, {}),
    (judge(), {}),
    ({"roles": {"r": [{"model": "a"}, {"model": "b"}]}}, {"roles": {"r": [{"model": "a"}]}}),
]
UNSURE = [
    (task(expected="1"), task(expected="2")),
    (task(expected={"a": [1, {"b": 1}]}), task(expected={"a": [1, {"b": True}]})),
    (task(prompt="a"), task(prompt="b")),
    (task(lane="x"), task(lane="y")),
    (task(aliases=["a", "b"]), task(aliases=["b", "a"])),
    (task(waive={"echo": "a"}), task(waive={"echo": "b"})),
    (task(files={"a.py": "1"}), task(files={"a.py": "2"})),
    (graded("not", of=[TEXT]), task(grader={"type": "not", "of": [TEXT]}, aliases=["a"])),
    (graded("text"), graded("exact")),
    (graded("number"), graded("number", tolerance={"abs": 0})),
    (graded("number"), graded("number", percent="ratio")),
    (graded("number", tolerance="{{ slack }}"), graded("number", tolerance={"abs": 1})),
    (graded("number", tolerance={"abs": "{{ slack }}"}), graded("number", tolerance={"abs": 1})),
    (graded("exact", normalize=["strip", "casefold"]), graded("exact", normalize=["casefold", "strip"])),
    (graded("regex", pattern="a"), graded("regex", pattern="a|b")),
    (graded("regex"), graded("regex", normalize=["casefold"])),
    (graded("tool_calls", order="any"), graded("tool_calls", order="subsequence")),
    (graded("schema", schema="a.json"), graded("schema", schema={"type": "object"})),
    (graded("all", of=[TEXT, NUMBER]), graded("all", of=[NUMBER, TEXT])),
    (graded("from-a-later-release", x=1), graded("from-a-later-release", x=2)),
    (gate(min=0.5), gate(min=0.5, metric="coverage")),
    (gate(min=0.5), {"gates": {"h": {"name": "h", "min": 0.5}}}),
    ({"plan": {"on_finding": {"underpowered": "warn"}}}, {}),
    ({"exclude": {"t": "a"}}, {"exclude": {"t": "b"}}),
    ({"files": {"labels.jsonl": "1"}}, {"files": {"labels.jsonl": "2"}}),
    (judge(), judge(rubric="Brief.")),
]


@pytest.mark.parametrize(("old", "new"), LOOSER)
def test_looser(old, new):
    assert both_ways(old, new) == (W, T)


@pytest.mark.parametrize(("old", "new"), LOST)
def test_lost(old, new):
    assert both_ways(old, new) == (W, C)


@pytest.mark.parametrize(("old", "new"), UNSURE)
def test_unsure(old, new):
    assert both_ways(old, new) == (C, C)


@pytest.mark.parametrize(
    "grader", [{"type": "python", "function": "g.py:f"}, {"type": "inspect", "scorer": "match"}]
)
def test_normalizing_only_the_reply_has_no_direction(grader):
    [change] = grader_changes(Pair("grader", grader, grader | {"normalize": ["casefold"]}))
    assert (change.effect, change.key) == (C, "grader.normalize")


def test_a_default_is_shown_for_an_option_that_was_left_out():
    assert [str(each) for each in changes({}, {"agent": {"timeout": 900}})] == ["agent: timeout 600 → 900"]


def test_the_place_of_a_difference_is_shown():
    [inner] = changes(task(expected={"a": [1, {"b": 1.5}]}), task(expected={"a": [1, {"b": 2.5}]}))
    assert str(inner) == "task t: expected.a[1].b 1.5 → 2.5"
    [long] = changes(task(prompt="x" * 500 + "cat" + "y" * 500), task(prompt="x" * 500 + "dog" + "y" * 500))
    assert "xcaty" in str(long) and "xdogy" in str(long) and len(str(long)) < 200


def test_a_thousand_tasks_print_once():
    def suite(grader, shift):
        return {"tasks": {f"t{n}": {"grader": grader, "expected": str(n + shift)} for n in range(1000)}}

    found = changes(suite(NUMBER, 0), suite(LOOSE, 1))
    lines = change_lines(found)
    assert len(found) == 1001 and len(lines) == 5
    assert lines[0][0] == W and lines[0][1].startswith("1,000 tasks (t0, ")
    assert lines[-1][1].endswith("997 more changes to expected")


def test_a_sealed_file_that_lost_tasks_weakens():
    old, new = ({"sealed": {"h": {"ciphertext": each, "id": "", "entry": {}}}} for each in "12")
    effects = [changes(old, new, ({"h": 9}, now))[0].effect for now in ({"h": 8}, {"h": 9}, {"h": 10}, {})]
    assert effects == [W, C, C, C]


def test_users_text_stays_text():
    name = "a|b\n<img src=x> [x](http://y) @team \x1b[2J"
    table = changes_markdown(changes({"tasks": {name: {}}}, {}))
    row = table.splitlines()[2]
    assert row.replace("\\|", "").count("|") == 3 and row.endswith("removed |")
    assert "\\<img" in row and "\\[x\\]" in row and "\x1b" not in table


def test_specs_locks_and_revisions_all_compare(repo, monkeypatch):
    spec = sums(repo / "evals")
    run("lock", spec, "--commit")
    first = git("rev-parse", "HEAD")
    edit(spec, "min: 0.9", "min: 0.8")
    edit(repo / "evals/rows.csv", "d,Nine squared?,81\n", "")
    commit_all()
    status = git("status", "--porcelain")
    monkeypatch.chdir(repo / "evals")
    for arguments in (
        ["sums.cuj.yaml"],
        ["sums.cuj.lock"],
        ["sums.cuj.lock", "sums.cuj.yaml"],
        ["HEAD~1", "sums.cuj.yaml"],
        [f"{first}:evals/sums.cuj.yaml"],
        ["HEAD~1:./sums.cuj.yaml", "HEAD"],
        ["HEAD~1:sums.cuj.lock", "main:evals/sums.cuj.yaml"],
    ):
        found = json.loads(run("diff", *arguments, "--format", "json").stdout)
        texts = [each["text"] for each in found["changes"] if each["effect"] == W]
        assert texts == ["gate ship: min 0.9 → 0.8", "task d: removed"], arguments
    assert git("status", "--porcelain") == status
    assert "| **weakens** | task d: removed |" in run("diff", spec, "--format", "markdown").stdout
    run("diff", spec, "--fail-on", "weakens", status=1)
    run("diff", spec, "sums.cuj.lock", "--fail-on", "weakens")
    run("diff", spec, "sums.cuj.lock", "--fail-on", "any", status=1)
    assert "No change." in run("diff", "HEAD", spec, "--fail-on", "any").stdout


def test_what_cannot_be_compared_is_named(repo):
    write(repo / ".gitignore", "rows.csv\n")
    sums(repo)
    commit_all()
    sums(repo, "new.cuj.yaml")
    for arguments, message in (
        (["sums.cuj.yaml"], "has no lock"),
        (["gone.cuj.yaml"], "there is no file"),
        (["HEAD"], "name the spec as well"),
        (["nowhere", "sums.cuj.yaml"], "neither a file nor a revision"),
        (["--", "--all", "sums.cuj.yaml"], "neither a file nor a revision"),
        (["HEAD", "new.cuj.yaml"], "HEAD has no file new.cuj.yaml"),
        (["HEAD", "sums.cuj.yaml"], "there is no file HEAD:rows.csv"),
    ):
        assert message in run("diff", *arguments, status=2).stderr
