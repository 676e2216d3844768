import pytest

from cujspec.tables import read_rows
from cujspec.tables.model import TableError

ROWS = [{"id": "a", "expected": "1,5"}, {"id": "b", "expected": 'two\n"lines"'}]
CLEAN = 'id,expected\na,"1,5"\nb,"two\n""lines"""\n'
JSON_ROWS = ['{"id": "a", "expected": "1,5"}', '{"id": "b", "expected": "two\\n\\"lines\\""}']
SAVED_AS = {
    "clean.csv": CLEAN,
    "bom-crlf.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": 'sep=;\nid;expected\na;1,5\nb;"two\n""lines"""',
    "tabs.TSV": 'id\texpected\na\t1,5\nb\t"two\n""lines"""\n',
    "title.csv": 'Answers, March\n"checked\ntwice"\n,\n' + CLEAN,
    "header-case.csv": CLEAN.replace("id,expected", "ID, Expected "),
    "blank-rows.csv": '\nid,expected,,\n\na,"1,5",,\n,,,\nb,"two\n""lines""",,\n \n',
    "joined-files.csv": CLEAN.replace("\nb,", "\nid,expected\nb,"),
    "joined-with-boms.csv": CLEAN.replace("\nb,", "\n\ufeffid,expected\nb,"),
    "pandas-index.csv": ',id,expected\n0,a,"1,5"\n1,b,"two\n""lines"""\n',
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(JSON_ROWS),
    "key-case.jsonl": "\n".join(JSON_ROWS).replace('"id"', '"ID"'),
    "array.json": "[\n" + ",\n".join(JSON_ROWS) + "\n]",
    "lines.json": "\n".join(JSON_ROWS),
    "wrapped.json": '{"version": 2, "data": [' + ",".join(JSON_ROWS) + "]}",
}


def rows_of(tmp_path, name, text, **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_rows(tmp_path / name, ("id", "expected"), **options))


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    assert [row.cells for row in rows_of(tmp_path, name, SAVED_AS[name])] == ROWS


@pytest.mark.parametrize(
    ("name", "lines"), [("title.csv", [6, 7]), ("array.json", [2, 3]), ("lines.jsonl", [1, 3])]
)
def test_rows_know_their_line_and_number(tmp_path, name, lines):
    rows = rows_of(tmp_path, name, SAVED_AS[name])
    assert [(row.at.line, row.at.row) for row in rows] == [(lines[0], 1), (lines[1], 2)]


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.csv", "id,expected\na,1,200\n", 2, "3 cells"),
        ("a.csv", "id,expected\na,1\nTotal\n", 3, "1 cell"),
        ("a.csv", 'id,expected\na,"open\nb,2\n', 2, "quotes"),
        ("a.csv", "id,expected,expected\na,1,2\n", 1, "two columns"),
        ("a.csv", "id,expected\na,é\n".encode("cp1252"), 1, "UTF-8"),
        ("a.jsonl", '{"id": "a"}\n{"id": "b', 2, "not valid JSON"),
        ("a.jsonl", '{"id": "a", "id": "b"}', 1, "written twice"),
        ("a.jsonl", "[1]", 1, "not a mapping"),
        ("a.jsonl", "[" * 100_000, 1, "nested too deeply"),
        ("a.json", '[{"id": "a"},\n{"id": "b"}', 2, "not valid JSON"),
        ("a.json", '{"id": "a"}\n]\n{"id": "b"}', 2, "not valid JSON"),
        ("a.xlsx", "PK", 1, "save it as"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_soundly_is_refused_with_its_cause(tmp_path, name, text, line, cause):
    with pytest.raises(TableError, match=cause) as caught:
        rows_of(tmp_path, name, text, unique_keys=True)
    assert caught.value.at.line == line


def test_json_numbers_stay_exact_and_line_separators_stay_text(tmp_path):
    (row,) = rows_of(
        tmp_path, "a.jsonl", '{"id": 12345678901234567890123, "expected": [1.10, "a\u2028b\\ud800"]}'
    )
    assert str(row.cells) == "{'id': 12345678901234567890123, 'expected': [1.10, 'a\\u2028b\\ud800']}"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", b'id\tprompt\texpected\na\t"Hi\tA\nb\t5 ft 2"\tB\n', "look like further rows"),
        ("a.csv", b"id,expected,Expected\na,1,2\n", "two columns are named `expected`"),
        ("a.csv", "id,expected\na,1\n".encode("utf-16-le"), "not UTF-8"),
        ("a.csv", b"id,expected\na," + b"7" * 200, "the row is over"),
        ("a.csv", b'id,expected\na,"' + b"7\n" * 200 + b'"', "the row is over"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr("cujspec.limits.ROW_BYTES", 100)
    monkeypatch.setattr("cujspec.tables.header._HEADER_SEARCH_CHARACTERS", 50)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TableError, match=cause):
        list(read_rows(tmp_path / name, ["id", "expected"]))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("cat,one\ndog,two\nfish,expected\nbird,four\n", 3),
        ("cat;one\nID;two\nbird;four\n", 2),
        ("cat, one\nfish, expected\nbird, four\n", 2),
        ("cat,one\n\nfish,expected\n\nbird,four\n", 3),
        ("cat,,one\nfish,note,expected\nbird,,four\n", 2),
        ("cat\nexpected\nbird\n", 2),
        ("Words\n\ncat,one\nfish,expected\n", 4),
        ("a,1\nid,expected\nb,2\n", 2),  # Joined files, of which the first had no header.
        ("a,x\nb,y\nid,expected\nc,z\n", 3),
        ("word,expected\nid,expected\nb,2\n", 2),
        ("What is the opposite of surprising?,expected\nWhat is 2 + 2?,four\n", 1),
    ],
)
def test_a_cell_that_spells_a_wanted_name_does_not_cost_rows_in_silence(tmp_path, text, line):
    with pytest.raises(TableError, match="`columns: ") as caught:
        rows_of(tmp_path, "a.csv", text)
    assert (caught.value.code, caught.value.at.line) == ("no-header", line)


@pytest.mark.parametrize("first", ["id", "word"])
@pytest.mark.parametrize(
    "title", ["Answers", "Answers,", "Answers, March", "Model,large\nVersion,2\n,", "By,ana,on,Monday"]
)
def test_a_title_is_passed_over_however_few_names_the_header_has(tmp_path, title, first):
    rows = rows_of(tmp_path, "a.csv", f"{title}\n{first},expected\na,1\n")
    assert [row.cells for row in rows] == [{first: "a", "expected": "1"}]


@pytest.mark.parametrize(
    "text",
    [
        "Model,large\nid,expected\na,x\n",
        "Model,large,\nVersion,2,\nword,expected,note\na,x,y\n",
        "Answers\n\nexpected\nx\n",
        "word,expected\nword,x\n",
        "id,expected,Why is it so?\na,x,It is so.\n",
    ],
)
def test_a_header_that_is_in_no_real_doubt_is_taken(tmp_path, text):
    assert [row.cells["expected"] for row in rows_of(tmp_path, "a.csv", text)] == ["x"]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("cat\ndog\nexpected\nbird\n", ["cat", "dog", "expected", "bird"]),
        ("Answers\n\nexpected\ncat\nexpected\ndog\n", ["cat", "dog"]),
    ],
)
def test_one_named_column_keeps_a_cell_that_spells_its_name_unless_it_has_a_header(tmp_path, text, cells):
    assert [row.cells["expected"] for row in rows_of(tmp_path, "a.csv", text, columns=["expected"])] == cells


def test_code_that_is_indented_with_tabs_is_one_cell(tmp_path):
    (row,) = rows_of(tmp_path, "a.tsv", 'id\texpected\na\t"def f():\n\treturn 1"\n')
    assert row.cells["expected"] == "def f():\n\treturn 1"
