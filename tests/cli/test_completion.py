import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT

from cujspec.cli import COMMANDS, main

# Each prints what the shell would offer for the line in $LINE.
DRIVERS = {
    "bash": """
        eval "$(cujspec completion bash)"
        read -a COMP_WORDS <<< "$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p cujspec | sed 's/.* -F //')
        printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "fish": 'cujspec completion fish | source; complete --do-complete "$LINE"',
    # Outside the line editor, the functions that draw the menu are stood in for.
    "zsh": """
        autoload -U compinit; compinit -D -u; eval "$(cujspec completion zsh)"
        _describe() { print -l -- ${${(P)3}%%:*} }; compadd() { print -l -- ${(P)argv[-1]} }
        words=(${=LINE}); CURRENT=$#words; $_comps[cujspec]; true
    """,
}


@pytest.mark.outside
@pytest.mark.parametrize("shell", DRIVERS)
def test_a_real_shell_completes_commands_options_and_choices(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def offered(line):
        env = os.environ | {"PATH": path, "LINE": line, "HOME": str(tmp_path)}
        done = subprocess.run(
            [shell, "-c", DRIVERS[shell]], env=env, capture_output=True, text=True, check=True
        )
        return sorted(each.partition("\t")[0] for each in done.stdout.splitlines())

    assert offered("cujspec comp") == ["compare", "compile", "completion"]
    assert offered("cujspec compile --ta") == ["--target"]
    assert offered("cujspec compile s.cuj.yaml --target in") == ["inspect"]


@pytest.mark.parametrize(
    "env", [{}, {"_CUJSPEC_COMPLETE": "bash_complete", "COMP_WORDS": "cujspec ", "COMP_CWORD": "1"}]
)
def test_help_and_completing_a_command_import_no_command(env):
    script = (
        "import atexit, sys; from cujspec.cli import main;"
        "atexit.register(lambda: print(sorted(m for m in sys.modules if m.startswith('cujspec'))));"
        "main(['--help'], prog_name='cujspec')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True
    )
    assert "audit" in done.stdout
    assert done.stdout.splitlines()[-1] == str(["cujspec", "cujspec.cli", "cujspec.version"])


def test_a_grader_to_audit_completes_as_a_file():
    env = {"_CUJSPEC_COMPLETE": "bash_complete", "COMP_WORDS": "cujspec audit gr", "COMP_CWORD": "2"}
    assert CliRunner().invoke(main, env=env, prog_name="cujspec").stdout.split() == ["file,gr"]


def test_the_manual_lists_every_command():
    page = (ROOT / "docs/cli.md").read_text("utf-8")
    assert [name for section in COMMANDS.values() for name in section if f"\n| `{name}" not in page] == []
