"""`init --from`."""

import shlex
from pathlib import Path

import pytest
from log_support import doc, harness_log, inspect_log, promptfoo_log, result, sample, scored
from support import invoke, write_rows

from cujspec.api.init import init_from
from cujspec.errors import CujspecError, InputError


def drafted(log, **options):
    files, remarks = init_from(log, "draft", **options)
    return scored(log, files[0], **options), " ".join(remarks)


@pytest.mark.parametrize(
    ("target", "reply", "kind", "more"),
    [
        ("1,200", "It is 1200.", "number", {}),
        ("3.333333", "3.333333", "number", {}),
        ("1/2", "0.5", "number", {}),
        (" Yes", "yes.", "boolean", {}),
        ("2020-03-04", "4 March 2020", "date", {}),
        ("So it is $\\boxed{\\frac{1}{2}}$.", "0.5", "math", {}),
        ('{"a": 1}', '{"a": 1.0}', "json", {}),
        (["Lutetia", "Paris"], "paris", "text", {}),
        ("B", "Answer: B", "choice", {}),
        ("B", "green", "choice", {"choices": ["red", "green"]}),
        (["A", "C"], "ANSWER: A, C", "choice", {"choices": ["red", "green", "blue"]}),
        ("AC", "ANSWER: A, C", "choice", {"choices": ["red", "green", "blue"]}),
    ],
)
def test_the_format_is_guessed(target, reply, kind, more):
    summary, remarks = drafted(inspect_log([sample(1, reply, "C", target=target, **more)]))
    assert (summary.suite.tasks["1"].grader.type, summary.accuracy, [*summary.log.caveats]) == (kind, 1, [])
    assert "Guessed the grader" in remarks


def test_the_logs_text_stays_text():
    text = "{{ 7 * 7 }} {% raw\n# ' \" \u2028 \ud83d"
    odd_id = "a: {{ b }}\n#😀"
    samples = [
        sample(1, "x", input=text, target="Oslo\ngates: []"),
        sample(2, "0042", input=text, target="0042"),
        sample(3, "x", id=odd_id, target=""),
        sample(4, "8"),
    ]
    summary, remarks = drafted(inspect_log(samples, "a\ncujspec: 2.json"))
    assert (summary.suite.tasks["2"].prompt, summary.suite.tasks["2"].expected) == (text, "0042")
    assert summary.suite.exclude == {
        "1": "no answer format fits the target",
        odd_id: "the target is blank or missing",
    }
    assert summary.floor.correct == 2
    assert "Excluded 1 task: the target is blank or missing." in remarks


def test_a_guess_that_fails_its_proof_gives_way():
    targets = ["1", "2", "3", "4", "12 apples", "5 or 6"]
    summary, _ = drafted(inspect_log([sample(n, "12", target=each) for n, each in enumerate(targets)]))
    assert [summary.suite.tasks[n].grader.type for n in "45"] == ["number", "text"]


def test_a_harness_draft_takes_final_answers_aliases_and_choices():
    names = ["Oslo", "Christiania"]
    rows = [
        doc(0, "0"),
        doc(1, "Christiania", target=str(names), doc={"answers": names}),
        doc(2, "(B)", target="B", doc={"options": ["red", "green"]}),
    ]
    summary, remarks = drafted(harness_log(rows, original=50, effective=50))
    assert summary.floor.correct == 3
    assert summary.suite.tasks["2"].full_prompt == "Double 2."
    assert "it holds 3 of its run's 50 results" in remarks
    assert "after ####" in remarks


def test_a_promptfoo_draft_takes_targets_from_assertions():
    def asserting(index, reply, **assertion):
        return result(index, index, reply, testCase={"vars": {"n": index}, "assert": [assertion]})

    rows = [
        result(0, 4, "8"),
        asserting(1, "Go to Oslo by train.", type="icontains", value="oslo"),
        asserting(2, "x", type="equals", value="{{ n | double }}"),
        asserting(3, "x", type="llm-rubric", value="polite"),
    ]
    summary, _ = drafted(promptfoo_log(rows))
    assert (summary.floor.correct, list(summary.suite.exclude)) == (2, ["2", "3"])


def test_the_printed_commands_work():
    log = harness_log([doc(1, "2"), doc(1, "2", filter="it's loose")])
    made = invoke("init", "my draft", "--from", log, "--pick", "filter=it's loose", "--map", "id=doc.key")
    commands = made.stdout.partition("Next:\n")[2].splitlines()
    assert [invoke(*shlex.split(line)[1:]).returncode for line in commands] == [0, 0]


def test_refusals_write_nothing():
    for log, cause in (
        (inspect_log([sample(1, "2", target="")]), "the target is blank"),
        (write_rows(Path("t.jsonl"), [{"id": 1}]), "is not a log"),
        (Path("absent.eval"), "does not exist"),
        (
            inspect_log([sample(1, "2"), sample(1, "2", epoch=2, target="3")], "b.json"),
            "two different targets",
        ),
    ):
        with pytest.raises(InputError, match=cause):
            init_from(log, "draft")
    assert not Path("draft").exists()
    log = inspect_log([sample(1, "2")])
    init_from(log, "draft")
    with pytest.raises(CujspecError, match="already exists"):
        init_from(log, "draft")
