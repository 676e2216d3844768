import pytest

from cujspec.errors import SpecError
from cujspec.graders.output.normalize import normalized
from cujspec.graders.registry import build_grader


def steps(*written):
    return build_grader({"type": "exact", "normalize": list(written)}).normalize


@pytest.mark.parametrize(
    ("step", "text", "cleaned"),
    [
        ("strip", " a b\n", "a b"),
        ("casefold", "Straße", "strasse"),
        ("collapse_whitespace", " a \n\t b ", "a b"),
        ("unicode", "“ﬁn’s”\u00a0−５\u200b", '"fin\'s" -5'),
        ("unicode", "2² 1½", "2² 1 1/2"),
        ("strip_accents", "Łódź café ≠ が", "Lodz cafe ≠ が"),
        ("strip_markdown", "## **Big** _cat_ [here](http://x) `a*b*c`", "Big cat here a*b*c"),
        ("strip_markdown", "```json\n{}\n```", "{}"),
        ("strip_markdown", "**`x`**", "x"),
        ("strip_markdown", "snake_case_name 2*3*4 2 * 3 * 4", "snake_case_name 2*3*4 2 * 3 * 4"),
        ("strip_punctuation", "“Well, it's C++!”", "Well its C++"),
        ("strip_punctuation", "-8, 3.5 and 1/2.", "-8 3.5 and 1/2"),
        ("strip_articles", "The cat ate an apple in the theatre", "cat ate apple in theatre"),
        ("strip_articles", "vitamin A", "vitamin A"),
        ("sort_keys", '{"b":1.10,"a":{"d":1,"c":"é"}}', '{"a": {"c": "é", "d": 1}, "b": 1.10}'),
        ("sort_keys", "{not json", "{not json"),
        ("as_set", "b; a,b\nc", "a, b, c"),
        ("as_set", '["b", "a,c", "b"]', '["a,c", "b"]'),
        ("as_set", "{2,000, 1}", "{1, 2,000}"),
        ({"round": 2}, "2.675 and -0.001 and 1,234.50", "2.68 and 0 and 1234.5"),
        ({"round": 0}, "v1.5 1.2.3 007 100 99.5.", "v1.5 1.2.3 007 100 100."),
        ({"round": 1}, "[1.26,2.34]", "[1.3,2.3]"),
        ({"replace": {"pattern": r"(\d+) ?kg", "with": r"\1"}}, "5 kg", "5"),
        ({"map": {"NYC": "New York"}}, "NYC", "New York"),
        ({"map": {"NYC": "New York"}}, "in NYC", "in NYC"),
    ],
)
def test_each_step(step, text, cleaned):
    assert normalized(text, steps(step)) == cleaned


def test_steps_run_in_order():
    assert normalized("Y", steps("casefold", {"map": {"y": "yes"}})) == "yes"
    assert normalized("Y", steps({"map": {"y": "yes"}}, "casefold")) == "y"


@pytest.mark.parametrize("replacement", [r"\2", r"\g<name>", "\\"])
def test_a_replacement_that_cannot_be_used_is_refused(replacement):
    with pytest.raises(SpecError, match="replacement cannot be used"):
        steps({"replace": {"pattern": "(a)", "with": replacement}})
