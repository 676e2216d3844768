import bz2
import gzip
import json
import lzma
from pathlib import Path

import pytest
from lock_support import run
from support import write

from cujspec import scan
from cujspec.lock import corpus

TRAIN = "A train leaves Zürich at nine and travels east at eighty kilometres an hour; when is it in Wien?"
SHORT = "Name the longest river of South America."
CHINESE = "一列火车早上九点从北京出发请问几点到达上海"


def spec_of(*prompts, expected="1"):
    tasks = [
        {"id": f"t{n}", "prompt": each, "expected": expected, "grader": "text"}
        for n, each in enumerate(prompts)
    ]
    return write(Path("s.cuj.yaml"), json.dumps({"cujspec": 1, "tasks": tasks}, ensure_ascii=False))


def found(*arguments, **options):
    return {each.task: (each.share, each.line) for each in scan(*arguments, **options).overlaps}


@pytest.mark.parametrize("piece", [16, 61, 1 << 20])
def test_case_punctuation_layout_and_the_cut_between_pieces_do_not_hide_a_task(folder, monkeypatch, piece):
    monkeypatch.setattr(corpus, "PIECE", piece)
    wrapped = TRAIN.upper().replace(" AND ", ",\r\n  and ").replace(";", " --")
    write(folder / "c.txt", f"one\ntwo\nso {wrapped} yes\n**{SHORT[:-1]}**\n题目：{CHINESE}。\n")
    spec = spec_of(TRAIN, SHORT, CHINESE, "Name the longest river of South Africa.")
    assert found(spec, ["c.txt"]) == {"t0": (1, 3), "t1": (1, 5), "t2": (1, 6)}


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
)
def test_json_is_unescaped_and_archives_are_unpacked(folder, suffix, pack):
    rows = [{"text": "other"}, {"text": TRAIN.replace(" ", "\n")}, {"text": CHINESE}]
    Path(f"c.jsonl{suffix}").write_bytes(pack("".join(json.dumps(row) + "\n" for row in rows).encode()))
    assert found(spec_of(TRAIN, CHINESE), [f"c.jsonl{suffix}"]) == {"t0": (1, 2), "t1": (1, 3)}


def test_a_part_counts_as_its_share(folder):
    write(folder / "c.txt", " ".join(TRAIN.split()[:14]))
    spec = spec_of(TRAIN)
    assert found(spec, ["c.txt"]) == {"t0": (2 / 7, 1)}
    assert found(spec, ["c.txt"], min_share=0.5) == found(spec, ["c.txt"], ngram=15) == {}


def test_a_long_answer_is_looked_for_too(folder):
    write(folder / "c.txt", TRAIN)
    assert [each.part for each in scan(spec_of("Why?", expected=TRAIN), "c.txt").overlaps] == ["expected"]


def test_a_template_that_tasks_share_is_no_evidence(folder):
    write(folder / "c.txt", f"{TRAIN} Something else.\n{TRAIN} Case 3.")
    assert list(
        found(spec_of(*(f"{TRAIN} Case n{n}." for n in range(20)), f"{TRAIN} Case 3."), ["c.txt"])
    ) == ["t20"]


def test_a_clean_result_is_called_weak_evidence_and_the_spec_is_no_corpus(folder):
    write(folder / "docs/c.txt", "nothing of the kind")
    said = run("scan", spec_of(TRAIN, "Why?"), ".").stdout
    assert (
        "Found none of 1 task in 1 file (4 words)" in said
        and "too few words of their own: 1 task (t1)" in said
    )
    assert "weak evidence" in said and "uncontaminated" not in said
    write(folder / "docs/d.txt", TRAIN)
    assert json.loads(run("scan", "s.cuj.yaml", "docs", "--format", "json", status=1).stdout)["overlaps"]


def test_what_was_not_read_is_never_called_clean(folder):
    spec = spec_of(TRAIN)
    write(folder / "c.txt", "plain")
    Path("c.parquet").write_bytes(b"PAR1\0\0")
    Path("cut.txt.gz").write_bytes(gzip.compress(b"words " * 1000)[:-12])
    for name in ("c.parquet", "cut.txt.gz"):
        assert f"Not read to the end: {name}" in run("scan", spec, "c.txt", name, status=3).stdout
    assert "holds no text" in run("scan", spec, "c.parquet", status=2).stderr
    assert "there is no file" in run("scan", spec, "gone", status=2).stderr
    assert "lower --ngram" in run("scan", spec_of("Why?"), "c.txt", status=2).stderr
