"""An edit to a run's folder is noticed, and a kill is not taken for one."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from gated_support import SPEC, drive, neighbour, outputs, problems, reported, score
from lock_support import edit, run
from support import ROOT, write

import cujspec
from cujspec.runs.store.folder import open_run

RUN = Path("../run")
STATUS = RUN / "status.jsonl"


def lines(path):
    return path.read_bytes().splitlines(keepends=True)


def as_if_older_than_the_chain(folder):
    (folder / "chain.jsonl").unlink(missing_ok=True)
    config = json.loads((folder / "run_config.json").read_bytes())
    write(folder / "run_config.json", json.dumps(config | {"chained": None}))


@pytest.mark.usefixtures("gated")
def test_an_edited_verdict_is_noticed_and_graded_again():
    drive(RUN, wrong="t2")
    assert problems("--run", RUN, "--require-commit") == []
    edit(STATUS, '"incorrect"', '"correct"')
    said = run("report", RUN, status=3).stdout
    assert "PASSED" not in said and "status.jsonl has been edited" in said
    assert problems("--run", RUN, "--require-commit") == ["run-edited", "run-regraded"]
    assert "edited" in run("review", RUN, "--note", "All is well.", status=1).stderr
    assert "edited" in run("compare", RUN, RUN, status=1).stderr
    mended = reported("resume", RUN)
    assert (mended["verdict"], mended["attempts"], len(mended["repairs"])) == ("failed", 2, 1)


@pytest.mark.usefixtures("gated")
@neighbour
def test_no_other_change_to_the_folder_gives_a_pass():
    drive("../whole", wrong="t2")
    right = lines(Path("../whole/status.jsonl"))[1].replace(b'"incorrect"', b'"correct"')
    judged = b'{"kind": "result", "judge": "j", "id": "t2", "epoch": 1, "status": "passed"}\n'
    changes = [
        ("status.jsonl", lambda old: [*old, right]),
        ("status.jsonl", lambda old: old[::-1]),
        ("status.jsonl", lambda old: old[:1]),
        ("outputs.jsonl", lambda old: [each.replace(b'"5"', b'"4"') for each in old]),
        ("outputs.jsonl", lambda old: old[:1]),
        ("attempts.jsonl", lambda old: []),
        ("notes.jsonl", lambda old: old[1:]),
        ("judge.jsonl", lambda old: [judged]),
        ("run_config.json", lambda old: [each.replace(b', "t2"]', b"]") for each in old]),
        ("suite/suite.json", lambda old: [each.replace(b'"min": 0.9', b'"min": 0.5') for each in old]),
        ("chain.jsonl", lambda old: old[1:]),
        ("chain.jsonl", lambda old: []),
    ]  # fmt: skip
    for name, change in changes:
        shutil.rmtree(RUN, ignore_errors=True)
        shutil.copytree("../whole", RUN)
        (RUN / name).touch()
        (RUN / name).write_bytes(b"".join(change(lines(RUN / name))))
        report = reported("report", RUN)
        assert (report["verdict"], report.get("edited")) == ("inconclusive", [name])
        if name == "outputs.jsonl":
            assert "hash chain" in run("resume", RUN, status=1).stderr
            assert score(RUN)["verdict"] == "inconclusive"


@pytest.mark.usefixtures("gated")
def test_without_its_chain_a_run_is_checked_by_grading():
    score(outputs("2", "5"), into=RUN)
    as_if_older_than_the_chain(RUN)
    assert problems("--run", RUN) == []
    edit(STATUS, '"incorrect"', '"correct"')
    (problem,) = reported("verify", SPEC, "--run", RUN)["problems"]
    assert "t2, epoch 1: recorded correct, graded incorrect" in problem["message"]


@pytest.mark.usefixtures("gated")
@neighbour
def test_a_difference_that_a_newer_reader_makes_is_put_down_to_it():
    score(outputs("2", "It is 5, not 4."), into=RUN)
    as_if_older_than_the_chain(RUN)
    config = json.loads((RUN / "run_config.json").read_bytes())
    del config["engine"]["reader"]
    write(RUN / "run_config.json", json.dumps(config))
    edit(STATUS, '"incorrect", "reason": null, "answer": "5"', '"correct", "reason": null, "answer": "4"')
    assert (
        "newer reader takes another answer from 1 reply" in run("verify", SPEC, "--run", RUN, status=1).stdout
    )


@pytest.mark.usefixtures("gated")
@neighbour
def test_the_digest_is_that_of_the_folders_files():
    score(outputs("2", "4"), into=RUN)
    names = ["notes.jsonl", "run_config.json", "spec.cuj.lock", "status.jsonl", "suite/suite.json"]
    listed = "".join(f"{hashlib.sha256((RUN / name).read_bytes()).hexdigest()}  {name}\n" for name in names)
    assert (
        f"digest    {hashlib.sha256(listed.encode()).hexdigest()}" in run("verify", SPEC, "--run", RUN).stdout
    )


@neighbour
def test_a_run_of_the_first_release_is_checked_by_grading(folder):
    shutil.copytree(ROOT / "tests/stored/v1/runs", folder, dirs_exist_ok=True)
    key = ROOT / "tests/stored/v1/locked/test.key"
    assert problems("--run", "finished") == []
    assert reported("verify", SPEC, "--run", "finished", "--key-file", key)["run"]["regraded"]["same"] == 4
    edit(Path("finished/status.jsonl"), '"incorrect"', '"correct"')
    assert problems("--run", "finished", "--key-file", key) == ["run-regraded"]


@pytest.mark.usefixtures("gated")
@neighbour
def test_a_kill_at_any_byte_is_no_edit():
    drive("../whole")
    writes = []  # In the order in which they were made, from the end of the start-up.
    chain = lines(Path("../whole/chain.jsonl"))
    start = 1 + next(index for index, line in enumerate(chain) if not json.loads(line)["size"])
    for line in chain[start:]:
        link = json.loads(line)
        content = Path("../whole", link["file"]).read_bytes()[link["at"] : link["at"] + link["size"]]
        writes += [("chain.jsonl", line), (link["file"], content)]
    shutil.copytree("../whole", RUN)
    for name in dict(writes):
        (RUN / name).write_bytes(b"".join(chain[:start]) if name == "chain.jsonl" else b"")
    opened = open_run(RUN)
    for number, (name, content) in enumerate(writes):
        with (RUN / name).open("ab", buffering=0) as file:
            # Between these, each byte leaves the same kind of partial line.
            for piece in (content[:1], content[1:-2], content[-2:-1], content[-1:]):
                file.write(piece)
                assert opened.edited() == []
                if number in (4, 5, 7) and (len(piece) > 1 or piece == b"}"):
                    shutil.rmtree("../killed", ignore_errors=True)
                    shutil.copytree(RUN, "../killed")
                    assert cujspec.resume("../killed").why == "the gate passed"
                    assert open_run("../killed").edited() == []
