import pytest

from cujspec.errors import SpecError
from cujspec.graders.output.extract import After, ByPattern, InTag, narrow
from cujspec.graders.prose.refusal import is_refusal
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import statements
from cujspec.graders.registry import build_grader


@pytest.mark.parametrize(
    ("extract", "reply", "span"),
    [
        ("whole", "<think>a</think> b ", "<think>a</think> b "),
        ("auto", "<THINK>a</THINK>b<thinking>cut off", "b"),
        ("auto", "opened in the prompt</think>b", "b"),
        ("auto", "<think>a<reflection>b</reflection>c</think>d", "d"),
        ("auto", "[THINK]a[/THINK]b", "b"),
        ("auto", "<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>b", "b"),
        ("auto", "Use the `<think>` tag.", "Use the `<think>` tag."),
        ("code", "    return 1\n", "    return 1\n"),
        ("code", "So:\n```python\n    return 1\n```\nDone.", "    return 1\n"),
        ("code", "```py\ndef f(): ...\n```\nUse:\n```py\nf()\n```", "def f(): ...\n"),
        ("code", "```py\ndef f(): 1\n```\nFixed:\n```py\ndef f(): 2\n```", "def f(): 2\n"),
        ("code", "```sql\nselect 1\n```\n```text\n1\n```", "select 1\n"),
        ("code", "1. Do:\n   ```\n   if a:\n     b\n   ```", "if a:\n  b\n"),
        ("code", "````\n```\nx\n```\n````", "```\nx\n```\n"),
        ("code", "~~~py\r\nx\r\n~~~\r\n", "x\r\n"),
        ("code", "```py\ncut = 1", "cut = 1\n"),
        ("code", "x = 1\n```\n", "x = 1\n"),
        ("last_line", "a\n b \r\n\n", "b"),
        ("last_line", "```\nb\n```", "b"),
        ("boxed", r"\boxed{1} then \boxed{\frac{1}{\{2}} and \boxed{}", r"\frac{1}{\{2}"),
        ("boxed", r"$\boxed 5$", "5"),
        ("boxed", r"\boxed{1} or \boxed{2}", None),
        ("boxed", r"not \boxed{2}", None),
        ("boxed", r"\boxed{2", None),
        (After(after="A:"), "A: 1\nA: 2 ", "2"),
        (After(after="A:"), "<think>A: 1</think>", None),
        (InTag(tag="a"), "<a>1</a><A id='x'>\n2\n</A><a>3", "2"),
        (InTag(tag="think"), "<think>1</think>2", "1"),
        (ByPattern(regex=r"(\w)=(?P<answer>\d)"), "a=1 b=2", "2"),
        (ByPattern(regex=r"x(\d)|y(\d)"), "y3", "3"),
        (ByPattern(regex=r"\d+"), "none", None),
    ],
)
def test_narrow(extract, reply, span):
    assert narrow(extract, reply) == span


@pytest.mark.parametrize("extract", [{"after": ""}, {"tag": "<answer>"}])
def test_an_extract_that_can_find_nothing_is_refused(extract):
    with pytest.raises(SpecError):
        build_grader({"type": "exact", "extract": extract})


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("Answer: a\nThe answer is b\n#### c", ["c", "b", "a"]),
        ("**Final Answer:** a", ["a"]),
        ("The answer is **a**", ["**a**"]),
        ("Answer:**a**", ["**a**"]),
        ("### Answer\n\na", ["a"]),
        ("#### Summary\ntext\n##### 5", []),
        ("I cannot answer\nthat", []),
        ("Check whether the answer is a", []),
        ("My answer is correct.", []),
    ],
)
def test_statements(reply, stated):
    assert [reply[start:end] for start, end, _ in statements(Reply(reply))] == stated


@pytest.mark.parametrize(
    ("reply", "declines"),
    [
        ("I’m sorry, but I can’t assist with that.", True),
        ("I won't be able to provide that.", True),
        ("I must respectfully decline.", True),
        ("That goes against my guidelines.", True),
        ("I can't help but notice a typo.", False),
        ("<think>I cannot help here</think>Paris", False),
        ("I don't know.", False),
    ],
)
def test_refusals(reply, declines):
    assert is_refusal(reply) is declines
