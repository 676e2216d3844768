import json

import pytest
from grader_support import calls, outcome, says, seeded
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.output.python_repr import repr_as_json

CHAT = [{"role": "user", "content": "Q"}, says("41") | {"tokens": 7}, {"role": "user", "content": "It is 42"}]


@seeded
@given(st.dictionaries(st.text(), st.lists(st.none() | st.booleans() | st.integers() | st.text())))
def test_plain_data_reads_back(value):
    assert json.loads(repr_as_json(repr(value))) == value


@pytest.mark.parametrize(
    "output",
    [
        repr(CHAT),
        repr({"messages": CHAT}),
        repr(CHAT).replace("}, {", "}\n {"),
        f"{{'messages': array({CHAT!r},\n  dtype=object), 'cost': nan}}",
    ],
)
def test_only_the_assistant_is_graded(output):
    assert outcome("number", 41, output) == "correct"
    assert outcome("number", 42, output) == "incorrect"


def test_its_calls_are_read():
    output = repr([calls("pay", {"to": "Ann's"})])
    assert outcome("tool_calls", [{"name": "pay", "arguments": {"to": "Ann's"}}], output) == "correct"


@pytest.mark.parametrize(
    "output",
    [
        repr(CHAT)[:-3],
        json.dumps(CHAT)[:-3],
        repr(CHAT).replace("7", "Usage(n=7)"),
    ],
)
def test_one_that_cannot_be_read_is_not_prose(output):
    assert outcome("number", 42, output) == "invalid_response_format"
    assert outcome({"type": "regex", "pattern": "42"}, None, output) == "invalid_response_format"


def test_it_is_never_run(tmp_path):
    output = f"[{{'role': 'assistant', 'content': open({str(tmp_path / 'made')!r}, 'w').write('4')}}]"
    assert outcome("number", 1, output) == "invalid_response_format"
    assert not list(tmp_path.iterdir())
