"""A command typed as one line, split into the words that start it without a shell."""

import os
import re
import shlex

from cujspec.errors import InputError

_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_SHELL_SYNTAX = r"""(?x)
    [|;<>`] | && | &(?:\s|$)   # a | b, a > file, a && b, a &
    | \$[\w({] | ^\s*\w+=      # $HOME, $(date), KEY=1 agent"""


def split_command(line: str, called: str) -> tuple[str, ...]:
    """Raises InputError, which speaks of the line as `called`, for what only a shell would understand."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # A backslash is part of a path.
    try:
        words = tuple(lexer)
    except ValueError:
        raise InputError(f"{called} has a quote that is not closed: {line}") from None
    if not words:
        raise InputError(f"{called} is empty: give the program to start, and its arguments")
    if found := re.search(_SHELL_SYNTAX, re.sub(_QUOTED, "_", line)):
        raise InputError(
            f"{called} is not run by a shell, so `{found[0].strip()}` would be passed on as it is: "
            "put the command in a script, or write sh -c '…'"
        )
    return words
