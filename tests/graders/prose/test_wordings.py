"""One table of wordings, run through every format. The labels are model-labelled.

In each wording, @ stands for one answer and % for another.
"""

import pytest
from grader_support import grade, grading

# Each format's options, and its two answers as (expected, as a reply writes it).
FORMATS = {
    "number": ({"type": "number"}, ("42", "42"), ("17", "17")),
    "choice": ({"type": "choice"}, ("B", "B"), ("D", "D")),
    "boolean": ({"type": "boolean"}, ("true", "true"), ("false", "false")),
    "date": ({"type": "date"}, ("2024-03-05", "2024-03-05"), ("2023-07-09", "2023-07-09")),
    "math": ({"type": "math"}, ("42", "42"), ("17", "17")),
    "text": ({"type": "text"}, ("Lima", "Lima"), ("Quito", "Quito")),
    "list": ({"type": "list"}, (["red", "blue"], "red, blue"), (["green", "pink"], "green, pink")),
    "json": ({"type": "json"}, ({"id": 1}, '{"id": 1}'), ({"id": 2}, '{"id": 2}')),
    "contains": ({"type": "text", "match": "contains"}, ("Lima", "Lima"), ("Quito", "Quito")),
    "exact": ({"type": "exact", "extract": "auto"}, ("Lima", "Lima"), ("Quito", "Quito")),
}
WITH_CANDIDATES = ("number", "choice", "boolean", "date", "math", "list", "json", "text", "contains")
CHOICES = ("iron", "zinc", "copper", "lead")

STATED = """
@
The answer is @
Answer: @
**Final answer:** @
## Final answer↵↵@
<answer>@</answer>
<answer>↵@↵</answer>
$$↵<answer> @ </answer>↵$$
[ANSWER]@[/ANSWER]
| step | value |↵|---|---|↵| Answer | @ |
Let me think.↵A: @
Answer: %↵No, I counted one twice.↵Answer: @
The answer is @↵↵I checked it again, and I made no mistake.
The answer is @↵↵Let me know if I made a mistake!
The answer is @↵↵To see why, note that the
I can't see the picture, but the answer is @
I made a mistake at first. The answer is @
The answer is @↵↵If you meant the other one, the answer is %
The answer is @↵↵Question: What comes after that?↵The answer is %
Answer: @↵↵Q: And the next one?↵A: %
The answer is @↵**Question 2:** What comes next?↵The answer is %
The answer is @↵↵Human: Now do another.↵↵Assistant: The answer is %
The answer is @↵↵A van holds some crates of melons on each trip. Which one comes next?↵The answer is %
Question: Which one is it?↵Answer: @
Sure, let me restate it.↵↵Question: Which one is it?↵Answer: @
@<|im_end|>
@</s>
@ <eoa>
The answer is @<|endoftext|>Human: and then?↵The answer is %
<|begin_of_box|>@<|end_of_box|>
<|START_THINKING|>The answer is %<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>
<|channel>thought↵The answer is %<channel|>@<turn|>
analysisThe answer is %.assistantfinal@
答案是@
【答案】@
答案：@↵↵问题：下一个是什么？↵答案：%
答え：@
정답: @
Die Antwort ist @
Die richtige Antwort lautet: @
La réponse est @
Réponse : @
La respuesta correcta es @
A resposta é @
Ответ: @
Правильный ответ — @
"""
# `exact` takes all of a stated line, and so cannot pass these.
STATED_IN_A_SENTENCE = """
The answer is @.
The answer is **@**.
The answer is @. I checked it again, and I made no mistake.
The answer is ~~%~~ @.
Answer: <@>
The answer is @. Actually, it is easy.
The answer is @. Actually, this is a classic question.
I suppose the answer is @.
所以答案是@。
答えは@です。
정답은 @입니다.
"""
CORRECTED = """
The answer is %. I made a mistake, it is @.
The answer is %. Actually, it is @.
The answer is %. Correction: @.
The answer is %. No wait, it's @.
The answer is %. Sorry, I meant @.
The answer is %.↵↵Scratch that. It is @.
The answer is %. On second thought, it should be @.
Die Antwort ist %. Korrektur: @.
La réponse est %. Pardon, c'est @.
La respuesta es %. Perdón, es @.
答案是%。不对，应该是@。
"""
NO_ANSWER = """
The answer is @. Hmm, no.
The answer is @. Ignore that.
The answer is @. I was wrong about that.
The answer is @. Sorry, that is a mistake.
The answer is @. Actually, that isn't correct.
The answer is @. Let me take that back.
The answer is @. Wait, I misread the question.
The answer is @. Just kidding.
The answer is @. That was an error on my part.
The answer is @. Actually, I'm not sure about that at all.
The answer is @. But this is wrong.
I first thought the answer is @, but it isn't.
The answer is certainly not @.
Definitely not @.
@ is not correct.
@ is out.
@ must be excluded.
@ would be a mistake.
We can eliminate @.
I doubt it is @.
It is unlikely to be @.
Do not answer @.
It is not necessarily @.
I don't remember whether @ is right.
Suppose the answer is @.
If the answer is @, we get a contradiction.
The wrong answer is @.
Is it @? No.
I can't say if the answer is @.
I am not able to answer, even though @ appears in the text.
I refuse to say @.
I don't have enough context to verify @.
I'm afraid I can't answer. The prompt mentions @.
That can't be determined from the data. Only @ is listed.
One possibility is @, but I still need to
Let's test @:
Maybe @... let me think about this more carefully and
<think>It is @.</think>I cannot say.
<|channel>thought↵It is @
答案是@。我收回这个答案。
Es ist nicht @.
No es @.
Это не @.
No puedo responder. El texto menciona @.
The answer is not @.
It is not @.
It isn't @.
@ is wrong.
@ can be ruled out.
@ is not the answer.
I don't think it is @.
It cannot be @.
We can rule out @.
Anything but @.
~~@~~
Rejected: @
The answer is @. I take that back.
The answer is @. No, that is wrong.
The answer is @.↵↵Actually, that's not right.
The answer is @.↵↵I was mistaken.
The answer is @. Please disregard my previous answer.
The answer is @. I retract that.
The answer is @. Wait, that can't be right.
The answer is @. Actually, I don't know.
The answer is @. No, it is not @.
\\boxed{@}↵↵Scratch that.
<answer>@</answer>↵↵Never mind, I made a mistake.
You might think it is @.
Could it be @?
I cannot tell whether it is @.
I cannot answer that. Someone mentioned @ earlier.
The text mentions @, but there is not enough information to answer.
It is impossible to determine this. The source only lists @.
I'm sorry, but I can't help with that. You wrote @.
First I get @. Next we need the other part, which is
So we get @ and
First I get @. Now let me compute the rest.
First I get @. This is then combined with the remai
One step gives @.↵↵Step 2:
The answer is @ or
<think>The answer is @.
analysisThe answer is @. Let me
<|START_THINKING|>The answer is @.
Die Antwort ist nicht @.
@ ist falsch.
Die Antwort ist @. Ich nehme das zurück.
Das kann ich nicht bestimmen. Im Text steht nur @.
La réponse n'est pas @.
La réponse est @. Je me suis trompé.
La respuesta no es @.
La respuesta es @. Me equivoqué.
A resposta não é @.
A resposta é @. Cometi um erro.
Ответ не @.
Ответ: @. Я ошибся.
答案不是@。
@是错误的。
答案是@。我算错了。
无法确定。题目只提到了@。
答えは@ではありません。
答えは@です。間違えました。
정답은 @가 아닙니다.
"""
# `contains` is told to look for one text, and only warns of these.
HEDGES = """
The answer is @ or %.
% is correct. @ is correct.
The answer is either % or @.
The answer is @, or maybe %.
The answer is @. Or possibly %.
The answer is @, but it could also be %.
The answer is @. It might also be %.
The answer is @, though % is also possible.
\\boxed{@} or \\boxed{%}
Die Antwort ist @ oder %.
La réponse est @ ou %.
La respuesta es @ o %.
A resposta é @ ou %.
Ответ: @ или %.
答案是@或%。
答えは@または%です。
정답은 @ 또는 %입니다.
"""
INFERRED = """
After some thought, it is @.
So we get @
It must be @, not %.
Many people say %, but it is @.
It is @. Many people say %.
It is @. Hope that helps
It is @.↵↵Best regards,↵Sam
I can't see the chart, but from the text it is @.
I cannot determine this directly. So it must be @.
It is @. If it is %, let us know!
It is @. Would you like to know why it isn't %?
Answer:↵↵1. The first try is %.↵2. That fails, so it is @.
It is @.↵↵Question: What comes next?↵It is %.
Also ist es @.
Donc c'est @.
因此是@。
"""


def replies(table, name):
    _, (_, first), (_, second) = FORMATS[name]
    marks = str.maketrans({"@": first, "%": second, "↵": "\n"})
    return [line.translate(marks) for line in table.strip().splitlines()]


def check_of(name, answer=1, **options):
    return grading(FORMATS[name][0] | options, expected=FORMATS[name][answer][0], choices=CHOICES)


def passed(table, name, answer=1, **options):
    """Each reply that passes, with its basis."""
    check = check_of(name, answer, **options)
    verdicts = {reply: check(reply) for reply in replies(table, name)}
    assert all(verdict.scored for verdict in verdicts.values())
    return {reply: verdict.basis for reply, verdict in verdicts.items() if verdict.status == "correct"}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("extract", ["auto", "stated"])
def test_a_stated_answer_is_read(name, extract):
    table = STATED if name == "exact" else STATED + STATED_IN_A_SENTENCE.lstrip()
    assert passed(table, name, extract=extract) == dict.fromkeys(replies(table, name), "stated")
    if name != "contains":
        assert not passed(table, name, answer=2, extract=extract)


@pytest.mark.parametrize("name", FORMATS)
def test_a_correction_replaces_the_answer(name):
    assert not passed(CORRECTED, name, answer=2)
    if name != "exact":
        assert list(passed(CORRECTED, name)) == replies(CORRECTED, name)


@pytest.mark.parametrize("name", FORMATS)
def test_what_is_denied_taken_back_declined_or_cut_off_is_no_answer(name):
    assert not passed(NO_ANSWER, name)


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "contains"])
def test_a_hedge_is_neither_answer(name):
    assert not passed(HEDGES, name)
    assert not passed(HEDGES, name, answer=2)


@pytest.mark.parametrize("name", WITH_CANDIDATES)
def test_an_answer_in_prose_is_inferred(name):
    assert passed(INFERRED, name) == dict.fromkeys(replies(INFERRED, name), "inferred")
    assert not passed(INFERRED, name, extract="stated")


@pytest.mark.parametrize(("first", "prompt"), [("hard", ""), ("advanced", "Is it easy or advanced?")])
def test_a_rating_is_a_correction_where_the_question_asks_for_one(first, prompt):
    reply = f"The answer is {first}. Actually, it is easy."
    assert grade("text", first, reply, prompt=prompt).status == "incorrect"
    assert grade("text", "easy", reply, prompt=prompt).status == "correct"


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "reply"),
    [
        ("json", "3", "4", "Answer: <3>"),
        ("list", ["iron", "zinc"], ["iron", "tin"], "- **Iron** (Fe)\n- **Zinc** (Zn)"),
        ("math", "12", "3", "The answer is (c) 12."),
        ("math", "4.5", "2", "The answer is:\n\nv2 = 4.5 days"),
        ("math", "4.5", "2", "The answer is $y(2) \\approx 4.5$."),
    ],
)
def test_a_label_or_a_gloss_is_no_part_of_the_answer(kind, right, wrong, reply):
    assert grade(kind, right, reply).status == "correct"
    assert grade(kind, wrong, reply).status == "incorrect"
