"""Datasets and outputs as they are shipped: gzip, Parquet, shards, no header, nested JSON."""

import datetime
import gzip
import json
import sys
import tracemalloc
from decimal import Decimal

import pytest
from support import write, write_rows

import cujspec
from cujspec.api.diff import diff
from cujspec.api.seal import seal, unseal
from cujspec.errors import InputError
from cujspec.runs.resume import unchanged_sources
from cujspec.runs.store.folder import open_run
from cujspec.sealing import Key
from cujspec.spec.load import resolve
from cujspec.tables import read_rows

ROWS = [{"prompt": "What is 9 + 9?", "expected": "18"}, {"prompt": "Größe, in m?", "expected": "3"}]
TSV = "".join(f"{row['prompt']}\t{row['expected']}\n" for row in ROWS)
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
NAMED = "columns: [prompt, expected]"


def spec(folder, entry, name="s.cuj.yaml"):
    return write(folder / name, f"cujspec: 1\ntasks:\n  - {{grader: number, {entry}}}\n")


def packed(path, text):
    path.write_bytes(gzip.compress(text.encode()))
    return path


def hash_of(folder, entry):
    resolution = resolve(spec(folder, entry))
    assert resolution.diagnostics == ()
    return resolution.suite.hash


def faults(folder, entry):
    return [(each.code, each.severity) for each in resolve(spec(folder, entry)).diagnostics]


def test_the_same_rows_have_one_hash_however_they_are_shipped(tmp_path):
    write(tmp_path / "plain.jsonl", JSONL)
    packed(tmp_path / "a.JSONL.gz", JSONL)
    packed(tmp_path / "a.tsv.gz", "\ufeff" + TSV.replace("\n", "\r\n"))
    packed(tmp_path / "a.yaml.gz", json.dumps({"test": ROWS, "train": ROWS[:1]}))
    write(tmp_path / "semi.csv", "\n" + TSV.replace("\t", ";"))
    write(tmp_path / "headed.tsv", "My title\nPrompt\tExpected\n" + TSV)
    write(tmp_path / "lists.json", json.dumps([list(row.values()) for row in ROWS]))
    write(tmp_path / "nested.json", json.dumps({"v": 1, "data": [{"qas": [row]} for row in ROWS]}))
    write(tmp_path / "a[1].jsonl", JSONL)
    for at, row in enumerate(ROWS):
        write_rows(tmp_path / "shards" / f"test-{at}.jsonl", [row])
    entries = [
        "from: a.JSONL.gz",
        "from: 'a[1].jsonl'",
        *(f"from: {name}, {NAMED}" for name in ("a.tsv.gz", "semi.csv", "headed.tsv", "lists.json")),
        "from: a.yaml.gz, rows: $.test",
        "from: nested.json, rows: '$.data[*].qas[*]'",
        "from: '**/test-*.jsonl'",
    ]
    assert {hash_of(tmp_path, entry) for entry in entries} == {hash_of(tmp_path, "from: plain.jsonl")}


def test_a_nested_row_sees_what_stands_around_it(tmp_path):
    qas = [{"q": "How many?", "expected": 2}, {"q": "And now?", "expected": 3, "title": "own"}]
    write(
        tmp_path / "dev.json",
        json.dumps({"data": [{"id": "x", "title": "T", "parts": [{"text": "C.", "qas": qas}]}]}),
    )
    entry = "from: 'd*.json', rows: '$.data[*].parts[*].qas[*]', "
    entry += "prompt: '{{ title }} {{ text }} {{ q }}', lane: '{{ file_stem }}'"
    tasks = resolve(spec(tmp_path, entry)).suite.tasks.values()
    assert [(task.id, task.prompt, task.lane) for task in tasks] == [
        ("1", "T C. How many?", "dev"),
        ("2", "own C. And now?", "dev"),
    ]


def test_slips_in_a_layout_are_named(tmp_path):
    write(tmp_path / "a.tsv", TSV)
    write(tmp_path / "a.jsonl", JSONL)
    write(tmp_path / "a.sealed", "")
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(JSONL.encode())[:-9])
    write(tmp_path / "plain.jsonl.gz", JSONL)
    for entry, code in (
        ("from: 'none-*.csv'", "missing-file"),
        ("from: 'a.*'", "invalid-value"),
        ("from: a.tsv, columns: [prompt, prompt]", "invalid-value"),
        ("from: a.tsv, columns: [id, prompt, expected]", "bad-dataset"),
        ("from: a.tsv, rows: $.data", "bad-dataset"),
        ("from: a.jsonl, rows: 'data['", "invalid-path"),
        ("from: a.jsonl, rows: $.data", "bad-dataset"),
        (f"from: a.jsonl, {NAMED}", "bad-dataset"),
        ("from: cut.jsonl.gz", "bad-dataset"),
        ("from: plain.jsonl.gz", "bad-dataset"),
    ):
        assert faults(tmp_path, entry) == [(code, "error")], entry


def test_a_table_with_no_header_loses_no_row_in_silence(tmp_path):
    by_place = (
        "from: a.tsv, prompt: '{{ row.values() | first }}', expected: '{{ row.values() | list | last }}'"
    )
    for text, found in (
        ("A long question " * 20 + "\t7\n" + TSV, [("no-header", "error")]),
        ("cat\tyes\ndog\tyes\n", [("no-header", "error")]),
        ("cat\tone\ndog\t2\n", [("no-header", "warning")]),
    ):
        write(tmp_path / "a.tsv", text)
        assert faults(tmp_path, by_place) == found
    write(tmp_path / "a.tsv", "What is it?\t2024\nA sum.\t18\n")
    assert faults(tmp_path, "from: a.tsv, expected: \"{{ row['2024'] }}\"") == []


def test_a_gzip_bomb_is_refused_before_it_is_held(tmp_path):
    (tmp_path / "bomb.jsonl.gz").write_bytes(gzip.compress(b"x" * (1 << 22)) * 2000)
    tracemalloc.start()
    try:
        (fault,) = resolve(spec(tmp_path, "from: bomb.jsonl.gz")).diagnostics
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ("unpacks to over" in fault.message, peak < 20 << 20) == (True, True)
    write(tmp_path / "a.jsonl", JSONL)
    with pytest.raises(InputError, match="unpacks to over"):
        cujspec.score(spec(tmp_path, "from: a.jsonl"), tmp_path / "bomb.jsonl.gz", tmp_path / "run")


def test_sealed_shards_are_hashed_with_their_layout(tmp_path, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", Key.generate().reveal())
    for at, line in enumerate(TSV.splitlines()):
        plain = packed(tmp_path / f"part-{at}.tsv.gz", line)
        assert seal(plain, header=["prompt", "expected"]).rows == 1
        content = plain.read_bytes()
        plain.unlink()
        assert unseal(tmp_path / f"part-{at}.sealed").path.read_bytes() == content == plain.read_bytes()
    one = spec(tmp_path, f"from: '*.sealed', {NAMED}")
    assert [cujspec.load(one).grade(id_, "3").status for id_ in "12"] == ["incorrect", "correct"]
    other = spec(tmp_path, "from: '*.sealed', columns: [expected, prompt]", "t.cuj.yaml")
    monkeypatch.delenv("CUJSPEC_KEY")
    assert resolve(one).suite.hash != resolve(other).suite.hash
    assert {change.key.partition("[")[0] for change in diff(one, other).changes} == {"columns"}


def statuses(folder):
    run = open_run(folder)
    again = [row[1:4:2] for source in unchanged_sources(run) for row in source.rows()]
    assert again == [("1", "18"), ("2", "4")]  # As `resume` reads them.
    return [json.loads(line)["status"] for line in (folder / "status.jsonl").read_text().splitlines()]


def test_outputs_come_in_the_same_forms(tmp_path):
    write(tmp_path / "a.jsonl", JSONL)
    outputs = [{"id": "1", "output": "18"}, {"id": "2", "output": "4"}]
    for at, row in enumerate(outputs):
        packed(tmp_path / f"out-{at}.jsonl.gz", json.dumps(row))
    packed(tmp_path / "bare.csv.gz", "1,18\n2,4\n")
    write(tmp_path / "deep.json", json.dumps({"a": {"b": outputs}, "c": []}))
    forms = {
        "out-*.jsonl.gz": {},
        "bare.csv.gz": {"header": ["id", "output"]},
        "deep.json": {"rows": "$.a.b"},
    }
    for at, (name, options) in enumerate(forms.items()):
        cujspec.score(spec(tmp_path, "from: a.jsonl"), tmp_path / name, tmp_path / f"run{at}", **options)
        assert statuses(tmp_path / f"run{at}") == ["correct", "incorrect"]
    with pytest.raises(InputError, match="no header"):
        cujspec.score(tmp_path / "s.cuj.yaml", tmp_path / "bare.csv.gz", tmp_path / "run")


def test_parquet_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    write(tmp_path / "a.parquet", "PAR1")
    assert ".[parquet]" in resolve(spec(tmp_path, "from: a.parquet")).diagnostics[0].mend


@pytest.mark.outside
def test_parquet(tmp_path):
    arrow = pytest.importorskip("pyarrow", reason="needs the `parquet` extra")
    from pyarrow.parquet import write_table

    write(tmp_path / "a.jsonl", JSONL)
    for at, row in enumerate(ROWS):
        write_table(
            arrow.Table.from_pylist([row | {"expected": int(row["expected"])}]), tmp_path / f"t-{at}.parquet"
        )
    assert hash_of(tmp_path, "from: 't-*.parquet'") == hash_of(tmp_path, "from: a.jsonl")
    write_table(
        arrow.table({"ID": ["1", "2"], "output": ["18", "4"]}), tmp_path / "out.parquet", row_group_size=1
    )
    cujspec.score(tmp_path / "s.cuj.yaml", tmp_path / "out.parquet", tmp_path / "run")
    assert statuses(tmp_path / "run") == ["correct", "incorrect"]

    kinds = {
        "single": (arrow.array([[0.1, float("nan")]], arrow.list_(arrow.float32())), [Decimal("0.1"), None]),
        "money": (arrow.array([Decimal("1.10")]), Decimal("1.10")),
        "day": (arrow.array([datetime.date(2024, 2, 29)]), "2024-02-29"),
        "map": (
            arrow.array([[("a", 2**62 + 1)]], arrow.map_(arrow.string(), arrow.int64())),
            {"a": 2**62 + 1},
        ),
        "image": (arrow.array([{"bytes": b"\x89PNG", "path": b"a"}]), {"bytes": "iVBORw==", "path": "a"}),
        "label": (arrow.array(["x"]).dictionary_encode(), "x"),
    }
    write_table(arrow.table({name: array for name, (array, _) in kinds.items()}), tmp_path / "kinds.parquet")
    assert next(read_rows(tmp_path / "kinds.parquet")).cells == {
        name: cell for name, (_, cell) in kinds.items()
    }

    write_table(arrow.table({"prompt": ["x" * (40 << 20)]}), tmp_path / "bomb.parquet", compression="zstd")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "t-0.parquet").read_bytes()[:-20])
    for name, words in (("bomb", "unpacks to over"), ("cut", "cannot be read as Parquet")):
        assert words in resolve(spec(tmp_path, f"from: {name}.parquet")).diagnostics[0].message


def test_a_loop_builds_each_rows_graders(tmp_path):
    write_rows(tmp_path / "a.jsonl", [{"prompt": "Write.", "kwargs": [{"words": 3}, {"lines": 1}]}])
    rules = """[{% for each in kwargs %}{% for of, most in each.items() %}
        {"type": "count", "of": "{{ of }}", "max": {{ most }} }{% endfor %}{{ "," if not loop.last }}{% endfor %}]"""

    def resolved(of):
        entry = {"from": "a.jsonl", "grader": {"type": "all", "of": of}}
        return resolve(write(tmp_path / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": [entry]})))

    assert "filter fromjson" in resolved(rules).diagnostics[0].mend
    task = resolved("{% filter fromjson %}" + rules + "{% endfilter %}\n").suite.tasks["1"]
    assert [(part.of, part.max) for part in task.grader.parts()] == [("words", 3), ("lines", 1)]
