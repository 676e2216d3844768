"""Replies that open with a copy of their prompt."""

import pytest
from grader_support import grade, outcome
from support import write

import cujspec
from cujspec.graders.prose.echo import after_echo

SHOTS = "Q: {0}\nA: The answer is {1}.\n\nQ: {0} Really?\nA:"
CITIES = ("Berlin", "Paris", "Rome")
# A grader, its right answer, a wrong one, and a prompt from which the right one could be inferred.
FORMATS = [
    ("number", "40", "7", "Tyres cost $60 or, for a car, $40. How much more is it than 20 for 40?"),
    ("number", "40", "7", "Find the half of 80, which is like 40."),
    ("math", "3", "7", r"Compute $\frac{1}{31} \div \frac{1}{93}$."),
    ("math", "3", "7", r"Simplify:$$\sqrt{9}$$"),
    ("date", "2020-03-03", "1999-01-01", "It was sent on 3 March 2020. When did it arrive?"),
    ("boolean", "yes", "no", "Tom said yes. Did he mean it?"),
    ("choice", "B", "C", "I live in Paris. Where do I work?"),
    ("json", '{"a": 1}', '{"a": 2}', 'What does this give, sorted? {"a": 1}'),
]


@pytest.mark.parametrize(("grader", "right", "wrong", "prompt"), FORMATS)
def test_the_question_is_no_answer_to_itself(grader, right, wrong, prompt):
    task = {"prompt": prompt, "choices": CITIES}
    for echo in (prompt, f"\n{prompt.replace(' ', '  ')} ", f"{prompt}\nLet me see."):
        assert outcome(grader, right, echo, **task) == "invalid_response_format"
    assert outcome(grader, right, f"{prompt}\n{right}", **task) == "correct"
    assert outcome(grader, right, f"{prompt} {wrong}", **task) == "incorrect"


@pytest.mark.parametrize(
    ("grader", "right", "wrong"),
    [*(each[:3] for each in FORMATS), ("text", "Paris", "Rome"), ("list", "a, b", "c, d")],
)
@pytest.mark.parametrize("completion", [" {}", " The answer is {}.", " The answer is {}.\n\nQ: Why?\nA: 9"])
def test_the_examples_of_a_repeated_prompt_are_not_the_reply(grader, right, wrong, completion):
    for shown, said, status in ((wrong, right, "correct"), (right, wrong, "incorrect")):
        prompt = SHOTS.format("Which is it?", shown)
        reply = prompt + completion.format(said)
        assert grade(grader, right, reply, prompt=prompt, choices=CITIES).status == status


@pytest.mark.parametrize(
    ("grader", "expected", "prompt", "reply"),
    [
        ("number", "1000", "1,000.", "1,000."),
        ("number", "12.5", "12", "12.5"),
        ("number", "123", "Go on: 12", "Go on: 123"),
        ("math", "x^2 + 1", "x^2", "x^2 + 1"),
        ("math", "x^2", "x^2.", "x^2."),
        ("date", "2020-03-03", "Mar. 3, 2020", "Mar. 3, 2020"),
        ("json", '{"a": "Why?"}', '{"a": "Why?"}', '{"a": "Why?"}'),
        ("text", "Where are you?", "Where are you?", "Where are you?"),
        ("text", "I ran. He went home.", "I ran. He went", "I ran. He went home."),
        ("list", "1, 2, 3, 4", "1, 2, 3,", "1, 2, 3, 4"),
    ],
)
def test_a_prompt_that_is_an_answer_or_its_start_is_kept(grader, expected, prompt, reply):
    assert outcome(grader, expected, reply, prompt=prompt) == "correct"


@pytest.mark.parametrize(
    ("reply", "prompt", "rest"),
    [
        ("Why so? 5", "Why so?", "5"),
        ("Why\nso?5", " Why so?\n", "5"),
        ("为什么？答案是5", "为什么？", "答案是5"),
        ("Why so?", "Why so?", ""),
        ("Why so", "Why so?", None),
        ("Why", "Why so?", None),
        ("5. Why so?", "Why so?", None),
        ("", " ", None),
        ("5", "", None),
        (" " * 99 + "Why so? 5", " " * 99 + "Why so?", "5"),
    ],
)
def test_only_a_whole_copy_at_the_start_counts(reply, prompt, rest):
    assert after_echo(reply, prompt) == rest


@pytest.mark.parametrize("grader", ["number", "math", "list", "choice"])
def test_a_prompt_past_the_limits_of_an_answer_can_be_repeated(grader):
    prompt = "Is it A, or " + "(" * 200_000 + "?"
    right = "B" if grader == "choice" else "2"
    assert outcome(grader, right, f"{prompt}\n{right}", prompt=prompt, choices=CITIES) == "correct"


def test_the_proof_still_warns_of_a_prompt_that_gives_the_answer_away(tmp_path):
    tasks = (
        "{id: stated, prompt: 'What is 2 + 2? The answer is 4.', expected: 4, grader: number}",
        "{id: by-chance, prompt: 'What is 8 - 4?', expected: 4, grader: number}",
    )
    spec = write(tmp_path / "s.cuj.yaml", f"cujspec: 1\ntasks: [{', '.join(tasks)}]")
    assert [each.task for each in cujspec.check(spec).diagnostics if each.probe == "echo"] == ["stated"]
