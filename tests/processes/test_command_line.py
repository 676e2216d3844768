import pytest

from cujspec.errors import InputError
from cujspec.processes.command_line import split_command


def test_quotes_keep_words_together_and_hide_shell_syntax():
    line = """sh -c 'a | b' "two words" #1 --x=1 {expected}"""
    assert split_command(line, "it") == ("sh", "-c", "a | b", "two words", "#1", "--x=1", "{expected}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (" ", "is empty"),
        ("a 'b", "has a quote that is not closed"),
        *((line, "is not run by a shell") for line in ("a|b", "a 2>log", "a; b", "a $HOME", "X=1 a", "a &")),
    ],
)
def test_what_needs_a_shell_is_refused_under_the_callers_name(line, message):
    with pytest.raises(InputError, match=f"^--agent {message}"):
        split_command(line, "--agent")
