"""Replies that open with a copy of their prompt."""

import pytest
from grader_support import grade, outcome
from support import write

import cujspec

SHOTS = "Q: {0}\nA: The answer is {1}.\n\nQ: {0} Really?\nA:"
CITIES = ("Berlin", "Paris", "Rome")
# A grader, its right answer, a wrong one, and a prompt from which the right one could be inferred.
FORMATS = [
    ("number", "40", "7", "Tyres cost $60 or, for a car, $40. How much more is it than 20 for 40?"),
    ("number", "40", "7", "Find the half of 80, which is like 40."),
    ("math", "3", "7", r"Compute $\frac{1}{31} \div \frac{1}{93}$."),
    ("math", "3", "7", r"Simplify $\sqrt{9}.$"),
    ("date", "2020-03-03", "1999-01-01", "It was sent on 3 March 2020. When did it arrive?"),
    ("boolean", "yes", "no", "Tom said yes. Did he mean it?"),
    ("choice", "B", "C", "I live in Paris. Where do I work?"),
    ("json", '{"a": 1}', '{"a": 2}', 'What does {"a": 1} give, sorted?'),
]


@pytest.mark.parametrize(("grader", "right", "wrong", "prompt"), FORMATS)
def test_the_question_is_no_answer_to_itself(grader, right, wrong, prompt):
    task = {"prompt": prompt, "choices": CITIES}
    for echo in (prompt, f"\n{prompt.replace(' ', '  ')} ", f"<s> {prompt}", f"{prompt}\nLet me see."):
        assert outcome(grader, right, echo, **task) == "invalid_response_format"
    assert outcome(grader, right, f"{prompt}\n{right}", **task) == "correct"
    assert outcome(grader, right, f"{prompt} {wrong}", **task) == "incorrect"


@pytest.mark.parametrize(
    ("grader", "right", "wrong"),
    [*(each[:3] for each in FORMATS), ("text", "Paris", "Rome"), ("list", "a, b", "c, d")],
)
@pytest.mark.parametrize("completion", ["{}", " The answer is {}.", " {}\n\nQ: Which is it, then?\nA: 9"])
def test_the_examples_of_a_repeated_prompt_are_not_the_reply(grader, right, wrong, completion):
    for shown, said, status in ((wrong, right, "correct"), (right, wrong, "incorrect")):
        prompt = SHOTS.format("Which is it?", shown)
        reply = prompt + completion.format(said)
        for stored in (reply, f"<|begin_of_text|>{reply}", reply.removeprefix(prompt)):
            assert grade(grader, right, stored, prompt=prompt, choices=CITIES).status == status
        assert grade(grader, right, prompt, prompt=prompt, choices=CITIES).status == "incorrect"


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
        ("text", "Star Wars: A New Hope", "Star Wars:", "Star Wars: A New Hope"),
        ("text", "How are you? I hope so.", "How are you? I hope", "How are you? I hope so."),
        ("number", "42", "Total: 42", "Total: 42"),
        ("json", '{"a": 1}', '```json\n{"a": 1}\n```', '```json\n{"a": 1}\n```'),
        ("list", "1, 2, 3, 4", "1, 2, 3,", "1, 2, 3, 4"),
    ],
)
def test_a_prompt_that_is_an_answer_or_its_start_is_kept(grader, expected, prompt, reply):
    assert outcome(grader, expected, reply, prompt=prompt) == "correct"


@pytest.mark.parametrize(
    ("grader", "expected", "prompt", "completion", "status"),
    [
        ("number", "42", "What is 6*7?\nAnswer:", " 41\nThe next number is 42.", "incorrect"),
        ("number", "42", "What is 6*7?\nAnswer:", " 42\nThere are 6 groups of 7.", "correct"),
        ("number", "42", "What is 6*7? The answer is", " 42. 6 rows of 7.", "correct"),
        ("number", "42", "What is 6*7?\n<answer>", "42</answer> I checked 2 times.", "correct"),
        ("number", "42", "What is 6*7?\n<think>", "\nThe answer is 42.", "incorrect"),
        ("number", "42", "What is 6*7?\n<think>\nLet me see.", " The answer is 42.", "incorrect"),
        ("number", "-2", "Go on. Here: 1 - 3 = -", "2", "correct"),
        ("number", "0.25", "Go on. Here 1/4 = 0.", "25", "correct"),
        ("number", "5", "四加一等于几？", "答案是5", "correct"),
        ("math", r"\sqrt{2}", r"Solve x^2=2, x>0. The answer is $\boxed{", r"\sqrt{2}}$", "correct"),
        ("date", "2024-03-04", "Today is March 3, 2024. Tomorrow is Mar. 4", ", 2024", "correct"),
        ("json", '{"a": "No. Yes", "b": 1}', 'Give it as JSON.\n{"a": "No. Yes",\n\n"b":', " 1}", "correct"),
        ("list", "red, green", "Which colours?\n1.", " red\n2. green", "correct"),
    ],
)
def test_what_the_prompt_left_open_is_read_with_the_completion(grader, expected, prompt, completion, status):
    assert grade(grader, expected, prompt + completion, prompt=prompt).status == status


def test_the_question_asked_again_after_examples_is_no_run_on():
    prompt = "Q: 1+1?\nA: 2\n\nQ: What is 6*7?\nA:"
    assert outcome("number", "42", "Sure.\n\nQ: What is 6*7?\nA: 42", prompt=prompt) == "correct"
    assert outcome("number", "42", " 41\n\nQ: What is 7*6?\nA: 42", prompt=prompt) == "incorrect"


@pytest.mark.parametrize("reply", ["It is 5. Why so?", "Why 5", "<b>5</b>"])
@pytest.mark.parametrize("prompt", ["Why so?", " ", ""])
def test_only_a_whole_copy_at_the_start_counts(reply, prompt):
    assert outcome("number", "5", reply, prompt=prompt) == "correct"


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
