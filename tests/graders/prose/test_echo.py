"""Replies that open with a copy of their prompt."""

import pytest
from grader_support import grade, outcome
from support import write

import cujspec
from cujspec.graders.prose.endings import without_run_on

SHOTS = "Q: {0}\nA: The answer is {1}.\n\nQ: {0} Really?\nA:"
UNANSWERED = ("<s> {}", "{}</s>", "{}\nLet me see.", "Problem: {}", "{0}\n{0}", "user\n{}\nassistant\n")
TEMPLATES = (
    "<s>[INST] {} [/INST] {}</s>",
    "[INST] <<SYS>>\nGive 1 answer.\n<</SYS>>\n\n{} [/INST] {}",
    "User: {}\nAssistant: {}",
    "system\nHelp the user in 1 line.\nuser\n{}\nassistant\n{}",
    "user\n\n{}assistant\n\n{}",
    "user\n{}\nmodel\n{}",
    "<|system|>\nGive 1 answer.</s>\n<|user|>\n{}</s>\n<|assistant|>\n{}</s>",
    "{}<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>",
    "{}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
)
CITIES = ("Berlin", "Paris", "Rome")
# A grader, its right answer, a wrong one, and a prompt from which the right one could be inferred.
FORMATS = [
    ("number", "40", "7", "Tyres cost $60 or, for a car, $40. How much more is it than 20 for 40?"),
    ("number", "40", "7", "Find the half of 80, which is like 40."),
    ("math", "3", "7", r"Compute $\frac{1}{31} \div \frac{1}{93}$."),
    ("math", "3", "7", r"Simplify $\sqrt{9}.$"),
    ("number", "9", "7", "Find the maximum of 3, 4 and 9"),
    ("number", "9", "7", "Give the largest of these:\n3\n4\n9"),
    ("number", "0.75", "7", "Simplify: 6/8"),
    ("math", "1024", "7", "Evaluate $2^{10}$"),
    ("math", r"\frac34", "7", "Simplify\n\\[\\frac{6}{8}.\\]"),
    ("boolean", "no", "yes", "Is 21 prime?\nOptions:\n- Yes\n- No"),
    ("date", "2020-03-03", "1999-01-01", "It was sent on 3 March 2020. When did it arrive?"),
    ("boolean", "yes", "no", "Tom said yes. Did he mean it?"),
    ("choice", "B", "C", "I live in Paris. Where do I work?"),
    ("json", '{"a": 1}', '{"a": 2}', 'What does {"a": 1} give, sorted?'),
]


@pytest.mark.parametrize(("grader", "right", "wrong", "prompt"), FORMATS)
def test_the_question_is_no_answer_to_itself(grader, right, wrong, prompt):
    task = {"prompt": prompt, "choices": CITIES}
    spaced = f"\n{prompt.replace(' ', '  ')} "
    for echo in (prompt, spaced, *(each.format(prompt) for each in UNANSWERED)):
        assert outcome(grader, right, echo, **task) == "invalid_response_format"
    assert outcome(grader, right, f"{prompt}\n{right}", **task) == "correct"
    apart = " " if prompt.endswith((".", "?", ".$")) else "\n"
    assert outcome(grader, right, f"{prompt}{apart}{wrong}", **task) == "incorrect"


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize(
    ("grader", "right", "wrong", "question"), [*FORMATS, ("text", "Paris", "Rome", "Where is the Louvre?")]
)
def test_a_chat_template_around_the_prompt_changes_no_verdict(template, grader, right, wrong, question):
    for shown, said, status in ((wrong, right, "correct"), (right, wrong, "incorrect")):
        for prompt in (question, SHOTS.format(question, shown)):
            assert (
                outcome(grader, right, template.format(prompt, said), prompt=prompt, choices=CITIES) == status
            )


@pytest.mark.parametrize(
    "copy",
    [
        "Answer the questions.\n\n{0}{1}{2}",
        "{1}{2}",
        "{0}{1}{2}\n{0}{1}{2}",
        "Q: 5+3?\nA: The answer is 8.\n\nQ: 4 + 4?\nA: The answer is 8 .\n\nQ: 2*3 ?\nA:",
    ],
)
def test_a_prompt_with_examples_is_known_by_its_end(copy):
    parts = ("Q: 5 + 3?\nA: The answer is 8.\n\n", "Q: 4 + 4?\nA: The answer is 8.\n\n", "Q: 2 * 3?\nA:")
    assert grade("number", "6", f"{copy.format(*parts)} 6", prompt="".join(parts)).status == "correct"
    assert grade("number", "8", f"{copy.format(*parts)} 6", prompt="".join(parts)).status == "incorrect"


@pytest.mark.parametrize("lead", ["The answer is 6.\n\n", "6\n\n", "The answer is six.\n\n"])
def test_a_copy_after_the_answer_is_a_run_on(lead):
    prompt = "Q: 4 + 4?\nA: The answer is 8.\n\nQ: 2 * 3?\nA:"
    assert outcome("number", "6", f"{lead}{prompt} 7", prompt=prompt) == "correct"


@pytest.mark.parametrize("mark", [" ✅", " (correct)", " ← correct answer"])
@pytest.mark.parametrize("marked", range(3))
def test_a_mark_picks_from_the_repeated_options(mark, marked):
    lines = ["A. Berlin", "B. Paris", "C. Rome"]
    asked = "Which is it?\n" + "\n".join(lines)
    lines[marked] += mark
    for lead, prompt in (("", "Which is it?"), ("Which is it?\n", "Which is it?"), ("Which is it?\n", asked)):
        verdicts = [
            grade("choice", each, lead + "\n".join(lines), prompt=prompt, choices=CITIES) for each in "ABC"
        ]
        assert [at for at, each in enumerate(verdicts) if each.status == "correct"] == [marked]


def test_the_first_of_the_listed_options_is_no_pick():
    assert grade("choice", "A", "A. Berlin\nB. Paris 👈\nC. Rome", choices=CITIES).status == "incorrect"
    assert outcome("choice", "A", "A. Berlin\nB. Paris - wrong\nC. Rome - wrong", choices=CITIES) == "correct"


def test_a_made_up_example_after_json_is_a_run_on():
    prompt = 'Text: Great.\nJSON: {"s": "pos"}\n\nText: Fun.\nJSON:'
    reply = ' {"s": "neg"}\n\nText: Superb.\nJSON: {"s": "pos"}'
    for stored in (reply, prompt + reply):
        assert outcome("json", '{"s": "neg"}', stored, prompt=prompt) == "correct"


def test_a_copy_in_cut_off_reasoning_does_not_open_it():
    for prompt in ("What is 6*7?", SHOTS.format("Which is it?", 8)):
        reply = f"<think>\n{prompt}\nThe answer is 42."
        assert grade("number", "42", reply, prompt=prompt).status == "incorrect"


@pytest.mark.parametrize("said", ["\nC", "\n\nC. Rome", "\n\nIt is Rome.", " C", "assistant\n\n**C**"])
@pytest.mark.parametrize("is_in_prompt", [True, False])
def test_the_options_are_part_of_the_copy(said, is_in_prompt):
    asked = "Where is the Forum?\nA. Berlin\nB. Paris\nC. Rome"
    task = {"prompt": asked if is_in_prompt else "Where is the Forum?", "choices": CITIES}
    assert [outcome("choice", each, asked + said, **task) for each in "AC"] == ["incorrect", "correct"]
    assert {outcome("choice", each, asked, **task) for each in "ABC"} == {"invalid_response_format"}


@pytest.mark.parametrize(
    ("prompt", "example"),
    [
        ("Review: Fun.\nSentiment: good\n\nReview: Dull.\nSentiment:", "\n\nReview: So so.\nSentiment: {}"),
        ("### Input:\nDull.\n\n### Response:\n", "\n\n### Input:\nSo so.\n\n### Response:\n{}"),
    ],
)
def test_an_example_made_up_under_the_prompts_labels_is_a_run_on(prompt, example):
    for copy in ("", prompt):
        assert outcome("text", "bad", f"{copy} bad{example.format('good')}", prompt=prompt) == "correct"
        assert outcome("text", "bad", f"{copy} good{example.format('bad')}", prompt=prompt) == "incorrect"
    restated = "One more\n" + example.replace("So so", "Dull").format("bad")
    assert without_run_on(restated, prompt) == restated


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
        ("date", "2022-07-04", "Due date: 4 July 2022", "Due date: 4 July 2022\n\nIs that all?"),
        ("number", "42", "42", "42</s>"),
        ("text", "Where are you?", "Where are you?", "Where are you?<|im_end|>"),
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
        ("number", "42", "Think in <think> tags. What is 6*7?", "\nThe answer is 42.", "correct"),
        ("number", "9.9", "Which is larger, 9.11 or 9.9", "? 9.9", "correct"),
        ("json", "[1, 2]", "Go on.\n[1,", "\n2]", "correct"),
        ("text", "model", "Q: Who?\nA: I\n\nQ: What?\nA:", " model\n\nQ: Why?\nA: So", "correct"),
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
