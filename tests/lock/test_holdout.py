"""Sealing from the command line, and the search for anything sealed in all that is written and printed."""

import base64
import hashlib
import json
import os
import re
import sys
from pathlib import Path

import pytest
from lock_support import commit_all, edit, git, run, sums
from support import write, write_rows

from cujspec.sealing import Key
from cujspec.spec.hashing import digest, task_hash
from cujspec.spec.load import resolve

KEY = Key(b"t" * 32)
ROWS = [
    {"id": "h1", "prompt": "Which town lies under the quibbleworth glacier?", "expected": "Zanthorpe"},
    {"id": "h2", "prompt": "Which town lies beside the flumberdash river?", "expected": "Quorbington"},
    {"id": "h3", "prompt": "Which town lies on the snarfleton plain?", "expected": "Vexminster"},
]
REPLIES = {"a": "2", "b": "4", "c": "42", "d": "81", "h1": "Zanthorpe", "h2": "Wrongwick", "h3": "Vexminster"}
SECRETS = "quibbleworth flumberdash snarfleton zanthorpe quorbington vexminster wrongwick".split()  # noqa: SIM905


@pytest.fixture
def plain(folder, monkeypatch):
    """The plain holdout, outside the current folder, with the key in the environment."""
    monkeypatch.setenv("CUJSPEC_KEY", KEY.reveal())
    return write_rows(folder.parent / "private/holdout.jsonl", ROWS)


def sealed_spec(plain, grader="text"):
    run("seal", plain, "-o", "holdout.sealed")
    spec = sums(Path())
    edit(spec, "plan:", f"  - {{from: holdout.sealed, lane: towns, grader: {grader}}}\nplan:")
    edit(spec, "min: 0.9", "min: 0.5")
    return spec


def test_unseal_gives_back_the_very_bytes(plain):
    table = write(plain.with_name("rows.CSV"), "\ufeffid;expected\r\nh;1,5\r\n")
    assert "1 row" in run("seal", table, "-o", "h.sealed").stdout
    run("unseal", "h.sealed")
    assert (
        Path("h.csv").read_bytes() == run("unseal", "h.sealed", "-o", "-").stdout_bytes == table.read_bytes()
    )
    assert os.name == "nt" or Path("h.csv").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_in_silence(plain):
    sealed = plain.with_suffix(".sealed")
    run("seal", plain)
    first = sealed.read_bytes()
    assert "Already sealed" in run("seal", plain).stdout
    write_rows(plain, ROWS[:1])
    assert "--force" in run("seal", plain, status=1).stderr
    assert "--force" in run("unseal", sealed, status=1).stderr
    run("unseal", sealed, "-o", sealed, "--force", status=2)
    assert sealed.read_bytes() == first
    run("seal", plain, "--force")
    assert sealed.read_bytes() != first
    run("keygen", "-o", "key")
    assert Key.parse(Path("key").read_text(encoding="utf-8")) != Key.parse(run("keygen").stdout)
    run("keygen", "-o", "key", status=1)
    assert "wrong key" in run("unseal", sealed, "--key-file", "key", status=1).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("h.jsonl", '{"expected": "Zanthorpe"\n', "h.jsonl:1"),
        ("h.yaml", "- {expected: Zanthorpe\n- x: [", "h.yaml:"),
        ("h.csv", "id,expected\n", "no rows"),
        ("h.txt", "Zanthorpe", "cannot be read from a .txt file"),
        ("h.sealed", "x", "sealed already"),
    ],
)
def test_only_a_dataset_that_reads_is_sealed(plain, name, text, message):
    refusal = run("seal", write(Path(name), text), "-o", "out.sealed", status=2).stderr
    assert message in refusal and "Zanthorpe" not in refusal
    assert not Path("out.sealed").exists()


def test_seal_says_how_git_exposes_the_plain_file(plain, repo):
    inside = write_rows(Path("h.jsonl"), ROWS)
    assert "added to .git/info/exclude" in run("seal", inside).stderr
    write(repo / ".gitignore", "h.jsonl\n")
    assert run("seal", inside).stderr == ""
    git("add", "--force", inside)
    commit_all()
    assert "is tracked by git" in run("seal", inside).stderr
    git("rm", "--quiet", "--cached", inside)
    commit_all()
    assert "was once tracked" in run("seal", inside).stderr


def test_lock_needs_the_key_and_verify_does_not(plain, monkeypatch):
    spec = sealed_spec(plain)
    key_file = write(plain.with_name("key"), KEY.reveal())
    monkeypatch.delenv("CUJSPEC_KEY")
    assert "CUJSPEC_KEY" in run("seal", plain, status=2).stderr
    assert "CUJSPEC_KEY" in run("check", spec).output
    assert "CUJSPEC_KEY" in run("lock", spec, status=1).stderr
    run("lock", spec, "--key-file", key_file)
    run("verify", spec)
    run("seal", write_rows(plain, ROWS[:2]), "-o", "holdout.sealed", "--force", "--key-file", key_file)
    assert "sealed holdout.sealed: its content" in run("verify", spec, status=1).stdout
    amended = run("lock", spec, "--amend", "one was hard", "--key-file", key_file).stdout
    assert "weakened  sealed holdout.sealed: has 2 tasks, and had 3" in amended


EASY = {"id": "h3", "prompt": "Which town is the capital of France?", "expected": "Paris"}


@pytest.mark.parametrize(
    ("rows", "key", "effect", "said"),
    [
        ([*ROWS[:2], EASY], KEY, "weakened", "has 3 tasks, and had 3: 1 removed or rewritten"),
        ([*ROWS[:2], EASY, EASY | {"id": "h4", "prompt": "And?"}], KEY, "weakened", "1 removed or rewritten"),
        ([*ROWS[:2], ROWS[2] | {"expected": "Paris"}], KEY, "weakened", "1 removed or rewritten"),
        ([*ROWS, EASY | {"id": "h4"}], KEY, "changed", "has 4 tasks, and had 3: every question"),
        (ROWS[::-1], KEY, "changed", "every question and answer is kept"),
        (ROWS, Key(b"u" * 32), "changed", "under another key"),
        (ROWS[:2], Key(b"u" * 32), "weakened", "has 2 tasks, and had 3 under another key"),
    ],
)
def test_a_sealed_task_cannot_be_swapped_unseen(plain, monkeypatch, rows, key, effect, said):
    spec = sealed_spec(plain)
    run("lock", spec)
    before = write(Path("before.lock"), Path("sums.cuj.lock").read_text("utf-8"))
    monkeypatch.setenv("CUJSPEC_KEY", key.reveal())
    run("seal", write_rows(plain, rows), "-o", "holdout.sealed", "--force")
    run("lock", spec, "--amend", "tidied")
    monkeypatch.delenv("CUJSPEC_KEY")
    assert re.search(f"{effect} +sealed holdout.sealed: .*{said}", run("verify").stdout)
    run("diff", before, "sums.cuj.lock", "--fail-on", "weakens", status=int(effect == "weakened"))


def test_an_excluded_sealed_task_weakens(plain):
    spec = sealed_spec(plain)
    run("lock", spec)
    edit(spec, "plan:", "exclude: {h3: too hard}\nplan:")
    assert "weakened  task h3: excluded" in run("lock", spec, "--amend", "tidied").stdout


def test_a_holdout_prompt_among_the_open_tasks_is_an_error(plain):
    spec = sealed_spec(plain)
    edit(spec, "One plus one?", ROWS[0]["prompt"])
    assert "holdout" in run("lock", spec, status=1).stderr


def leaks(printed, folders, plain, spec):
    """Each secret, in any plain, encoded or unkeyed hashed form, with where it stands."""
    tasks = [task for task in resolve(spec, KEY).suite.tasks.values() if task.sealed]
    texts = [*(row[key] for row in ROWS for key in ("prompt", "expected")), "Wrongwick", KEY.reveal()]
    hashed = [*(text.encode() for text in texts), *(path.read_bytes() for path in plain.parent.iterdir())]
    hashes = [hashlib.new(name, each).hexdigest() for each in hashed for name in ("md5", "sha1", "sha256")]
    hashes += [*map(digest, texts), *map(task_hash, tasks)]
    needles = [*SECRETS, KEY.secret.hex(), *(each[:12] for each in hashes)]
    needles += [
        base64.b64encode(text.encode()[skip:])[:8].decode() for text in texts[1:-1:2] for skip in range(3)
    ]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    places = printed | {str(path): f"{path}\n{path.read_bytes().decode('latin-1')}" for path in files}
    return [
        (needle, name)
        for name, text in places.items()
        for needle in needles
        if needle.lower() in text.lower()
    ]


GRADER = """
import os, re
def grade(output, task):
    assert "CUJSPEC_KEY" not in os.environ
    print("comparing", output, "with", task.expected)
    if output.startswith("Wrong"):
        raise ValueError(f"{output} is not {task.expected}, for {task.prompt}")
    return output.strip() == task.expected
"""
AGENT = """
import json, os, sys
assert "CUJSPEC_KEY" not in os.environ
replies = {row["id"]: row["output"] for row in map(json.loads, open(sys.argv[1]))}
reply = replies[os.environ["CUJSPEC_TASK_ID"]]
print(sys.stdin.read(), reply, file=sys.stderr)
print(reply)
sys.exit(reply.startswith("Vex"))
"""


@pytest.mark.parametrize("grader", ["text", "{type: python, call: 'g.py:grade', pinned: One word.}"])
def test_nothing_written_or_printed_shows_what_is_sealed(plain, repo, monkeypatch, capfd, grader):
    cache, scratch = repo.parent / "cache", repo.parent / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("CUJSPEC_CACHE", str(cache))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    write(repo / "g.py", GRADER)
    spec = sealed_spec(plain, grader)
    outputs = write_rows(
        plain.with_name("out.jsonl"), [{"id": id_, "output": text} for id_, text in REPLIES.items()]
    )
    agent = f'"{sys.executable}" "{write(repo / "agent.py", AGENT)}" "{outputs}"'
    printed = {}

    def do(*arguments, status=(0, 1, 3)):
        result = run(*arguments, status=status)
        printed[" ".join(map(str, arguments))] = result.output
        return result.stdout

    for form in ("text", "json"):
        for verb in ("check", "compile", "plan", "lock", "verify", "diff"):
            do(verb, spec, "--format", form, status=0)
        do("scan", spec, plain, "--format", form, status=1)
        do("score", spec, outputs, "-o", f"scored-{form}", "--format", form)
    do("lock", spec, "--commit", status=0)
    do("run", spec, "--agent", agent, "-o", "driven")
    do("status", "driven")
    do("compare", "scored-text", "driven")
    for folder in ("scored-text", "driven"):
        do("verify", spec, "--run", folder, status=0)
        for form in ("text", "json", "markdown", "junit", "html", "csv"):
            assert do("report", folder, "--format", form)
    assert json.loads(do("report", "scored-json", "--format", "json"))["floor"]["correct"] == 6
    assert re.search(r"(?i)holdout.*\b2\b", do("report", "scored-json"))
    printed["git"] = git("log", "--patch")
    printed["children"] = "".join(capfd.readouterr())
    assert leaks(printed, [repo, cache, scratch], plain, spec) == []

    # The search can find: asked with the key, the report does show them.
    asked = run("report", "scored-text", "--format", "csv", "--show-holdout", status=(0, 1, 3)).stdout
    assert ("zanthorpe", "asked") in leaks({"asked": asked}, [], plain, spec)


@pytest.mark.parametrize(
    "grader",
    [
        "number",
        "{type: text, fixtures: {good: ['{{ prompt }}']}}",
        "{type: regex, pattern: '({{ expected }}'}",
    ],
)
def test_a_failed_proof_shows_nothing_sealed(plain, grader):
    spec = sealed_spec(plain, grader)
    printed = {form: run("check", spec, "--format", form, status=1).output for form in ("text", "json")}
    assert "sealed" in printed["text"]
    assert leaks(printed, [], plain, spec) == []
