import json

import pytest
from support import ROOT, write, write_rows

from cujspec.data import from_json, to_json
from cujspec.errors import InputError, SpecError
from cujspec.spec.hashing import with_hashes
from cujspec.spec.load import resolve_suite
from cujspec.spec.snapshot import from_snapshot, read_bundle, to_snapshot, write_bundle


def resolved(tmp_path, tasks, rest=""):
    return resolve_suite(write(tmp_path / "s.cuj.yaml", f"cujspec: 1\n{rest}\ntasks: [{tasks}]"))


def from_row(tmp_path, entry, **row):
    write_rows(tmp_path / "rows.jsonl", [row])
    (task,) = resolved(tmp_path, f"{{from: rows.jsonl, {entry}}}").tasks.values()
    return task


def test_ids_answers_and_fixtures_keep_the_text_typed(tmp_path):
    suite = resolved(
        tmp_path,
        "{id: 0042, expected: 1.10, aliases: [no, True, 1:30], grader: exact, fixtures: {bad: [1.1]}}",
    )
    task = suite.tasks["0042"]
    assert (task.expected, task.aliases, task.fixtures.bad) == ("1.10", ("no", "True", "1:30"), ("1.1",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "rows.jsonl",
            '{"id": 7, "prompt": "Which?", "expected": 1.10, "aliases": ["x"], "choices": ["a, b", "c"]}',
        ),
        (
            "rows.json",
            '[{"id": "7", "prompt": "Which?", "expected": "1.10", "aliases": "x", "choices": ["a, b", "c"]}]',
        ),
        (
            "rows.yaml",
            "- {id: 7, prompt: 'Which?', expected: 1.10, aliases: [x], choices: ['a, b', c], lane: null}",
        ),
        ("rows.csv", 'Id,Prompt,Expected,Aliases,Choices,Lane\n7 ,Which?,1.10,x,"[""a, b"", ""c""]",\n'),
        ("rows.tsv", "id\tprompt\texpected\taliases\tchoices\n7\tWhich?\t1.10\t['x']\t['a, b', 'c']\n"),
    ],
)
def test_a_dataset_in_any_form_is_the_task_written_out(tmp_path, name, text):
    write(tmp_path / name, text)
    by_hand = resolved(
        tmp_path, "{id: 7, prompt: 'Which?', expected: 1.10, aliases: x, choices: ['a, b', c], grader: exact}"
    )
    assert resolved(tmp_path, f"{{from: {name}, grader: exact}}").hash == by_hand.hash


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ text }}", "1.10"),
        ("{{ items }}", [1, "two"]),
        ("{{ order.items }}", "3"),
        ("{{ row['Right answer'] | upper }}", "YES"),
        ("{{ number + 0.2 }}", "0.3"),
        ("{{ items | map('string') }}", ["1", "two"]),
        ("{{ '[4]' | fromjson }}", [4]),
        ("<{{ items }} {{ nothing }}> {#kept", '<[1, "two"] > {#kept'),
        ("{% for each in items %}{{ each }};{% endfor %}", "1;two;"),
        ("{{ cell }}!", "{{ text }}!"),
    ],
)
def test_templates(tmp_path, template, value):
    row = {"text": "1.10", "items": [1, "two"], "order": {"items": 3}, "number": 0.1, "nothing": None}
    row |= {"Right answer": "yes", "cell": "{{ text }}"}
    assert from_row(tmp_path, f"grader: json, expected: {json.dumps(template)}", **row).expected == value


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ [a * 9999999] * 9999999 }}",
        "{% set s = namespace(t=a) %}{% for _ in range(99) %}{% set s.t = s.t ~ s.t %}{% endfor %}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{{ a.center(99999999999) }}",
        "{{ '%99999999999s' % a }}",
        "{{ [1, 2] | random }}",
        "{% include 'rows.jsonl' %}",
        "{{ a.upper }}",
    ],
)
def test_a_template_that_is_endless_or_unrepeatable_is_refused(tmp_path, template):
    with pytest.raises(SpecError) as caught:
        from_row(tmp_path, f"grader: text, expected: {json.dumps(template)}", a="x")
    assert [each.code for each in caught.value.diagnostics] == ["template-error"]


def test_a_grader_in_place_is_templated_but_for_its_frame(tmp_path):
    grader = (
        "{type: '{{ kind }}', tolerance: {abs: '{{ slack }}'}, extract: boxed, frame: '\\boxed{{answer}}'}"
    )
    task = from_row(tmp_path, f"grader: {grader}", expected="4", kind="number", slack="0.50")
    assert (task.id, task.origin.numbered) == ("1", True)
    assert (task.grader.tolerance.abs, task.grader.frame) == (0.5, "\\boxed{{answer}}")


def test_the_prompt_sent_has_the_choices_and_then_the_pinned_instruction(tmp_path):
    entry = "prompt: Pick., choices: [red, green], expected: A, grader: {type: choice, pinned: A letter.}"
    suite = resolved(tmp_path, f"{{id: a, {entry}}}, {{id: b, show_choices: false, {entry}}}")
    assert suite.tasks["a"].full_prompt == "Pick.\n\nA. red\nB. green\n\nA letter."
    assert suite.tasks["b"].full_prompt == "Pick.\n\nA letter."


def test_an_excluded_row_may_be_broken(tmp_path):
    write_rows(tmp_path / "rows.jsonl", [{"id": "a", "answer": "1"}, {"id": "b"}])
    suite = resolved(
        tmp_path, "{from: rows.jsonl, expected: '{{ answer }}', grader: number}", "exclude: {b: no answer}"
    )
    assert list(suite.tasks) == ["a"]


def test_paths_are_relative_to_their_own_file_and_a_bundle_keeps_them(tmp_path):
    write(
        tmp_path / "shared/lib.cuj.yaml",
        "include: lib.cuj.yaml\ngraders: {g: {type: text, depends: '*.txt'}}",
    )
    write(tmp_path / "shared/words.txt", "one\n")
    suite = resolved(
        tmp_path / "suite", "{id: a, expected: x, grader: g}", "include: [../shared/lib.cuj.yaml]"
    )
    assert list(suite.files) == ["../shared/words.txt"]

    write_bundle(suite, tmp_path / "bundle")
    copy = read_bundle(tmp_path / "bundle").root / "../shared/words.txt"
    assert copy.resolve().is_relative_to(tmp_path / "bundle")
    copy.write_text("two\n")
    with pytest.raises(InputError, match="has changed"):
        read_bundle(tmp_path / "bundle")


@pytest.mark.parametrize(
    "spec",
    [f for f in sorted(ROOT.glob("specs/*/*.cuj.yaml")) if f.name.startswith(f.parent.name)],
    ids=lambda f: f.name,
)
def test_a_snapshot_holds_all_that_is_hashed(spec):
    suite = resolve_suite(spec)
    again = from_snapshot(from_json(to_json(to_snapshot(suite))), suite.root)
    assert again.tasks == suite.tasks
    assert with_hashes(again).hash == again.hash == suite.hash
