import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec import limits
from cujspec.data import as_text
from cujspec.errors import SpecError
from cujspec.options.placed import unplaced
from cujspec.spec.yaml_tree import parse_yaml


def parse(text):
    faults = []
    tree = parse_yaml(text, "spec.yaml", faults)
    assert faults == []
    return tree


def refusal(text):
    with pytest.raises(SpecError) as caught:
        parse(text)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    "typed",
    [
        "no",
        "on",
        "0042",
        "1.10",
        "1:30",
        "2019-08-23",
        "1e3",
        "0x1F",
        "1_000",
        "+5",
        "-0",
        "True",
        ".5",
        "9" * 5000,
    ],
)
def test_a_scalar_keeps_the_text_typed(typed):
    assert as_text(parse(f"a: {typed}")["a"]) == typed


def test_numbers_are_exact_and_only_true_and_false_are_booleans():
    tree = unplaced(parse("[0.1, 0.2, 0.3, true, FALSE, yes, '1', !!str 2, ~]"))
    assert tree[0] + tree[1] == tree[2]
    assert tree[3:] == [True, False, "yes", "1", "2", None]


def test_merged_keys_yield_to_written_ones_and_keep_their_places():
    tree = parse("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc:\n  x: 0\n  <<: [*a, *b]\n")
    assert tree["c"] == {"x": 0, "y": 2, "z": 4}
    assert tree["c"].places["z"][1:3] == (2, 17)


def test_aliases_cannot_expand_without_end():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert refusal("\n".join(lines)).code == "limit-exceeded"
    assert "no finished anchor" in refusal("a: &a [*a]").message


def test_nesting_is_bounded_whether_written_or_aliased():
    assert parse("[" * limits.NESTING + "]" * limits.NESTING)
    assert refusal("[" * 100_000).code == "limit-exceeded"
    chain = ["a0: &a0 []", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 200))]
    assert refusal("\n".join(chain)).code == "limit-exceeded"


def test_a_second_document_and_a_control_character_are_placed():
    assert refusal("a: 1\n---\nb: 2\n").line == 3
    assert parse("---\na: 1\n---\n") == {"a": 1}
    assert refusal("é: 1\nb: \x07\n").line == 2


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab1.-:,[]{}&*!<|>?'\"#% \n\t\\", max_size=30))
def test_any_text_gives_a_tree_or_a_placed_fault(text):
    try:
        unplaced(parse_yaml(text, "spec.yaml", []))
    except SpecError as error:
        assert error.diagnostics[0].line >= 1
