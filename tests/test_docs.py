"""The manual's examples, run.

A block whose paragraph says "Save … `NAME`:" or "Add … `NAME`:" is written to that file. A `console` block's
commands must print what it shows, where … stands for any text. Other blocks are checked as far as they can be alone.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import click
import pytest
from support import ROOT

import cujspec
from cujspec.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
TO_FILE = re.compile(r"\b(Save|Add)\b[^`]*`([\w./-]+)`:\s*\Z")
# What a fragment gets wrong by itself, as against what the rest of its spec would supply.
OWN_FAULTS = {"yaml-syntax", "unknown-key", "duplicate-key", "unknown-type", "wrong-type", "invalid-value"}
SLOW = {"docs/graders/tests.md", "docs/runs.md", "docs/tutorial.md"}  # Their examples start many processes.


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def marked(page):
    return pytest.param(page, marks=[pytest.mark.slow] if name_of(page) in SLOW else [])


each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def blocks(page):
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        yield block[2], textwrap.dedent(block[3]), TO_FILE.search(text, 0, block.start())


def printed_by(line):
    program, *arguments = shlex.split(line)
    argv = {"cujspec": [sys.executable, "-m", "cujspec"], "python": [sys.executable]}[program] + arguments
    env = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", env=env)
    return done.stdout.strip()


def run_session(session):
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        pattern = ".*".join(re.escape(piece.strip("\n")) for piece in shown.strip().split("…"))
        printed = printed_by(line)
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{line}\n{printed}"


def fragment_faults(fragment):
    """Those of its best reading: as a spec's keys, tasks, a task's keys, a grader's, or a named grader."""
    nested = textwrap.indent(fragment, "    ")
    readings = (
        fragment,
        f"tasks:\n{nested}",
        f"tasks:\n  -\n{nested}",
        f"graders:\n  g:\n{nested}",
        f"graders:\n{nested}",
    )
    faults = []
    for reading in readings:
        Path("fragment.yaml").write_text(f"cujspec: 1\n{reading}", encoding="utf-8")
        found = cujspec.check("fragment.yaml", run_code=False).diagnostics
        faults.append([each.message for each in found if each.code in OWN_FAULTS])
    return min(faults, key=len)


@pytest.mark.parametrize("page", [marked(page) for page in PAGES], ids=name_of)
def test_the_examples_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "specs", tmp_path / "specs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for language, text, saved in blocks(page):
        if saved:
            with Path(saved[2]).open("w" if saved[1] == "Save" else "a", encoding="utf-8") as file:
                file.write(text)
        elif language == "console":
            run_session(text)
        elif language == "python":
            code = compile(text, page.name, "exec")
            if text.startswith("import cujspec"):
                exec(code, {})
        elif language == "yaml" and re.match(r"(#.*\n)*cujspec: 1", text):
            Path("example.cuj.yaml").write_text(text, encoding="utf-8")
            cujspec.load("example.cuj.yaml")
        elif language == "yaml" and not re.search(r"^(repos|jobs|on):", text, re.MULTILINE):
            assert fragment_faults(text) == [], text


@each_page
def test_every_command_shown_exists_with_its_flags(page):
    # Only inside a block does a line that starts with "cujspec" hold a command.
    prose = textwrap.indent(BLOCK.sub("", page.read_text("utf-8")), "> ")
    text = "\n".join([prose, *(code for _, code, _ in blocks(page))]).replace("\\\n", " ")
    context = click.Context(main)
    for verb, rest in re.findall(
        r"(?:^ *|\$ |`|bin/|run: )cujspec ([a-z]+)( [^`\n|&#]*|(?=`)|$)", text, re.MULTILINE
    ):
        command = main.get_command(context, verb)
        assert command is not None, verb
        flags = {flag for each in command.get_params(context) for flag in (*each.opts, *each.secondary_opts)}
        unquoted = re.sub(r"\"[^\"]*\"|'[^']*'| -- .*", "", rest)
        assert set(re.findall(r"(?<= )--?[a-z][a-z-]*", unquoted)) <= flags, f"cujspec {verb}{rest}"


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "x", BLOCK.sub("", page.read_text("utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_the_index_and_the_index_to_every_page():
    assert "(docs/index.md)" in (ROOT / "README.md").read_text("utf-8")
    docs = ROOT / "docs"
    linked = re.findall(r"\]\(([^)#]+)", (docs / "index.md").read_text("utf-8"))
    assert {page.relative_to(docs).as_posix() for page in docs.rglob("*.md")} - set(linked) == {"index.md"}


def test_the_api_page_lists_every_name():
    api = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in cujspec.__all__ if f"`{name}`" not in api] == []


def test_nothing_says_to_install_cujspec_from_a_package_index():
    by_name = re.compile(r"""install\s+(-\S+\s+)*['"]?cujspec(\[|['"`]|$)""", re.MULTILINE)
    files = [*PAGES, *(ROOT / "src").rglob("*.py"), *(ROOT / "src").rglob("*.j2")]
    assert [file.name for file in files if by_name.search(file.read_text("utf-8"))] == []


def test_every_install_line_names_real_extras():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = {extra for group in re.findall(r'"\.\[([\w,]+)\]"', text) for extra in group.split(",")}
    assert named == set(extras) - {"dev", "sdks"}


def test_the_architecture_page_names_real_code():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(?!src/|tests/|docs/)((?:\w+/)+(?:\w+\.py)?|metrics\.py)(?::(\w+))?`", page)
    assert named
    for path, name in named:
        source = ROOT / "src/cujspec" / path
        assert source.exists() or path == "data/", path
        if name:
            assert re.search(rf"^(def |class )?{name}\b", source.read_text("utf-8"), re.MULTILINE), (
                path,
                name,
            )
