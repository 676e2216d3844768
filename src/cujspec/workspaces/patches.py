"""Unified diffs: knowing one, and applying it with git."""

import os
import re
from pathlib import Path

from cujspec.workspaces.files import bytes_of, with_lf
from cujspec.workspaces.repository import git

_OPENING = r"""(?: diff [ ] --git [ ] \S | --- [ ] [^\n]+ \n \+\+\+ [ ] [^\n]+ \n @@ [ ] )"""
_WHOLE = re.compile(
    rf"""\s* (?: (?: diff [ ] - | Index: [ ] | ={{8}} ) [^\n]* \n ){{0,3}} {_OPENING}   # git diff, diff -u, svn diff
    | From [ ] [0-9a-f]{{40}} [ ]                                                     # git format-patch""",
    re.VERBOSE,
)
_FENCED = re.compile(
    rf"^ (?P<fence> `{{3,20}} ) \w{{0,10}} \r?\n (?P<diff> {_OPENING} .*? ) (?: ^ (?P=fence) | \Z )",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def is_diff(text: str) -> bool:
    return _WHOLE.match(text) is not None


def diff_in(reply: str) -> str | None:
    """The reply if it is a diff, or else the diffs in its fenced blocks."""
    if is_diff(reply):
        return reply
    return "".join(found["diff"] for found in _FENCED.finditer(reply)) or None


def apply_patch(folder: Path, patch: str) -> str | None:
    """Change the folder's files, all or none. Gives the reason if it cannot. Raises CujspecError without git."""
    # Git's a/ and b/, or any other pair of folders, come off. A plain `diff -u x.py x.py` has none.
    header = re.search(r"^\+\+\+ (?!/dev/null)([^\t\r\n]+)", patch, re.MULTILINE)
    unprefixed = header and not header[1].startswith(("b/", '"b/')) and f"--- {header[1]}" in patch
    strips = ["-p0"] if unprefixed else ["-p1", "-p0"][: 1 if "diff --git a/" in patch else 2]
    first = None
    # A copy has LF line ends, storage often trims a text's last one, and models miscount a hunk's lines.
    for text in dict.fromkeys((with_lf(patch), patch)):
        for options in ([*count, strip] for strip in strips for count in ([], ["--recount"])):
            content = bytes_of(text if text.endswith("\n") else f"{text}\n")
            done = git(folder, "apply", "--whitespace=nowarn", *options, stdin=content)
            if done.returncode == 0:
                return None
            first = first or os.fsdecode(done.stderr).replace("error: ", "").strip()[:500]
    return first or "git gives no reason"
