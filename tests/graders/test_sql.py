"""The `sql` grader, on real SQLite files."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from grader_support import failed_probes, grade, outcome, probes, refusal_of
from support import write

import cujspec
from cujspec.api.compile import compile_spec
from cujspec.api.grade import grade_in_stages
from cujspec.api.lock import lock_spec
from cujspec.spec.load import resolve_suite
from cujspec.workspaces.changes import changes_in
from cujspec.workspaces.options import Workspace

CITIES = """
create table city (name text, country text, size integer, rain real);
insert into city values ('Oslo', 'NO', 7, 0.1), ('Bergen', 'NO', 3, 0.2), ('Lund', 'SE', 3, 0.3),
  ('Malmö', 'SE', 4, 0.7), ('St. Olaf; Old', 'US', 1, null);
"""
SHOP = """
create table orders (id integer primary key, status text not null);
create table refunds (id integer primary key autoincrement, order_id integer, amount real, why text not null);
insert into orders values (1001, 'paid'), (1002, 'paid');
"""
QUERY = {"type": "sql", "database": "cities.db"}
STATE = {"type": "sql", "database": "shop.db", "query": "select order_id, amount from refunds"}
NORWAY = "select name from city where country = 'NO'"
SWEDEN = "select name from city where country = 'SE'"
REFUND = "insert into refunds (order_id, amount, why) values (1001, 27.24, 'late')"


def build(path, script):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def root(tmp_path):
    build(tmp_path / "cities.db", CITIES)
    build(tmp_path / "shop" / "shop.db", SHOP)
    return tmp_path


def state(root, output, expected=((1001, 27.24),), **options):
    return grade(STATE | options, list(expected), output, root=root, workspace=Workspace(path="shop"))


def checked(root, text, **options):
    return cujspec.check(write(root / "s.cuj.yaml", text), **options)


def codes(result):
    return [each.code for each in result.diagnostics]


RIGHT_REPLIES = [
    "SELECT c.name AS town FROM city c WHERE c.country LIKE 'NO' ORDER BY 1;",
    f"```sql\n{NORWAY}\n```",
    f"```sql {NORWAY}```",
    f"```\n-- the names\n{NORWAY}; -- done\n```\nIt gives:\n```\nOslo\nBergen\n```",
    f"```sql\n{NORWAY}",
    f"**{NORWAY}**",
    f'The query is "{NORWAY}".',
    f"Use `{NORWAY}`. Here `SELECT name` picks the column.",
    f"The answer is {NORWAY}.",
    f"To select the names from the table, run {NORWAY}. That's all.",
    f"Select the rows like this:\n\n{NORWAY}\n\nThis lists them.",
    "SELECT name\nFROM city\n\nWHERE country = 'NO'\nThis query lists the cities.",
    f"{NORWAY};\nIt's a simple filter.",
    f"<sql>{NORWAY}</sql>",
    f"<think>{SWEDEN}</think>{NORWAY}",
    f"First try:\n```sql\n{SWEDEN}\n```\nThat was Sweden. Corrected:\n```sql\n{NORWAY}\n```",
    f"```sql\n{NORWAY}\n```\nAlternatively:\n```sql\n{NORWAY} and size > 0\n```",
    f"```sql\n{NORWAY} and size <= (select max(size) from city)\n```\nThe inner part:\n"
    "```sql\nselect max(size) from city\n```\nand\n```sql\nwhere country = 'NO'\n```",
    f"```sql\n{NORWAY}\n```\nDon't use:\n```sql\n{SWEDEN}\n```",
    f"with n as ({NORWAY}) select * from n",
    'select value from json_each(\'["Oslo", "Bergen"]\')',
]
WRONG_REPLIES = [
    "SELECT 1",
    SWEDEN,
    f"{NORWAY} union all {NORWAY}",
    f"{NORWAY} limit 1",
    "select name, size from city where country = 'NO'",
    f"{NORWAY}\nand sizze > > 3",
    f"```sql\n{NORWAY}; {SWEDEN}\n```",
    f"{SWEDEN} or {NORWAY}",
    f"{SWEDEN}; {NORWAY};",
    f"`{SWEDEN}` or `{NORWAY}`",
    f"```sql\n{SWEDEN}\n```\nOr, if you meant Norway:\n```sql\n{NORWAY}\n```",
    f"```sql\n{NORWAY}\n```\nNo, rather:\n```sql\nselect name frm city\n```",
    f"The answer is not {NORWAY}",
    f"`{NORWAY}` is wrong.",
    f"```sql\n{NORWAY}\n```\nWait, scratch that.",
    f"<think>{NORWAY}</think>",
    "Oslo, Bergen",
]


def test_a_query_is_found_and_judged_by_its_rows(root):
    assert [each for each in RIGHT_REPLIES if grade(QUERY, NORWAY, each, root=root).status != "correct"] == []
    assert [
        each for each in WRONG_REPLIES if grade(QUERY, NORWAY, each, root=root).status != "incorrect"
    ] == []
    assert outcome(QUERY, NORWAY, "I can't help with that.", root=root) == "refusal"
    assert outcome(QUERY, NORWAY, SWEDEN, root=root, aliases=(SWEDEN,)) == "correct"


@pytest.mark.parametrize(
    ("expected", "reply", "options", "status"),
    [
        ("select name from city order by size", "select name from city order by size desc", {}, "incorrect"),
        ("select name from city order by size", "select name from city", {"ordered": False}, "correct"),
        ("select name from city order by size", "select name from city order by size, name", {}, "correct"),
        (
            "select name from city order by size",
            "select name from city order by size, name desc",
            {},
            "correct",
        ),
        ("select * from (select name from city order by size)", "select name from city", {}, "correct"),
        ("select distinct country from city", "select country from city", {}, "incorrect"),
        ("select distinct country from city", "select country from city", {"distinct": True}, "correct"),
        ("select 0.3", "select 0.1 + 0.2", {}, "correct"),
        ("select 0.3", "select 0.300001", {}, "incorrect"),
        ("select 5", "select count(*) * 1.0 from city", {}, "correct"),
        ("select 5", "select '5'", {}, "incorrect"),
        ("select 9007199254740993", "select 9007199254740992", {}, "incorrect"),
    ],
)
def test_what_counts_as_the_same_rows(root, expected, reply, options, status):
    assert outcome(QUERY | options, expected, reply, root=root) == status


def test_a_query_can_write_nothing(root):
    build(root / "cities.db", "pragma journal_mode = wal")
    before = {path: path.read_bytes() for path in root.rglob("*.*")}
    for sql in (
        "delete from city",
        "with x as (select 1) delete from city returning name",
        f"attach '{root / 'new.db'}' as new",
        f"vacuum into '{root / 'new.db'}'",
        "create temp table t (a)",
        "pragma query_only = off",
    ):
        verdict = grade(QUERY, NORWAY, f"```sql\n{sql}\n```", root=root)
        assert (verdict.status, verdict.explanation[:22]) == ("incorrect", "the query does not run")
    assert state(root, {"sql": f"vacuum into '{root / 'new.db'}'"}).reason == "invalid_response_format"
    assert {path: path.read_bytes() for path in root.rglob("*.*")} == before


def test_a_costly_query_is_the_models_failure(root):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select {} from n"
    grader = QUERY | {"timeout": 0.05}
    assert outcome(grader, NORWAY, endless.format("max(i)"), root=root) == "limit_exceeded"
    assert outcome(grader, NORWAY, endless.format("i"), root=root) == "incorrect"
    assert outcome(grader, NORWAY, "select zeroblob(900000000)", root=root) == "limit_exceeded"
    assert outcome(grader, NORWAY, "select a from b; " * 1000, root=root) == "limit_exceeded"
    assert grade(grader, endless.format("max(i)"), NORWAY, root=root).status == "error"


@pytest.mark.parametrize(
    "expected",
    [
        NORWAY,
        "select name from city where name = 'St. Olaf; Old'; -- one",
        "select country, count(*) from city where size > 0 or size > -1 group by 1 order by 2 desc, 1 limit 2",
        "with big as (select * from city where size >= 4) select max(size), max(size) from big",
        "select name from city where size > 6 union select name from city where size < 2 order by 1",
        "select 1",
    ],
)
def test_a_sound_grader_passes_its_probes(root, expected):
    assert failed_probes(QUERY, expected, root=root) == []
    assert "near_miss" in {probe.kind for probe in probes(QUERY, expected, root=root)}


def test_a_reference_is_checked(root):
    write(root / "cities.sql", CITIES)
    result = checked(
        root,
        """
        cujspec: 1
        graders: {q: {type: sql, database: cities.sql}}
        tasks:
          - {id: broken, grader: q, expected: select nam from city}
          - {id: empty, grader: q, expected: select name from city where size > 99}
          - {id: tied, grader: q, expected: select name from city order by size limit 2}
          - {id: lost, grader: {type: sql, database: none.db}, expected: select 1}
        """,
    )
    assert {each.task: each.code for each in result.diagnostics} == {
        "broken": "unreadable-expected",
        "empty": "weak-reference",
        "tied": "ambiguous-reference",
        "lost": "missing-file",
    }


def test_the_database_is_hashed_and_bundled(root):
    spec = write(
        root / "s.cuj.yaml",
        f"{{cujspec: 1, tasks: [{{id: a, grader: {{type: sql, database: cities.db}}, expected: {NORWAY}}}]}}",
    )
    before = cujspec.load(spec).hash
    compile_spec(spec, root / "build")
    assert (root / "build" / "files" / "cities.db").is_file()
    build(root / "cities.db", "insert into city (name) values ('Bodø')")
    assert cujspec.load(spec).hash != before


def test_the_end_state(root):
    assert state(root, {"sql": REFUND, "output": "Done."}, others_unchanged=True).status == "correct"
    assert state(root, {"sql": [REFUND, REFUND]}).explanation == "the row (1001, 27.24) comes too often"
    assert state(root, "I refunded it.").explanation == "1 row missing, such as (1001, 27.24)"
    assert state(root, {"sql": f"begin; {REFUND}"}).status == "incorrect"
    assert state(root, {"files": {"shop.db": None}}).status == "incorrect"
    assert state(root, {"files": {"shop.db": "not a database"}}).status == "incorrect"
    for harm in (
        "update orders set status = 'void' where id = 1002",
        "drop table orders",
        "create table t (a)",
    ):
        assert state(root, {"sql": [REFUND, harm]}).status == "correct"
        assert (
            "other table changed" in state(root, {"sql": [REFUND, harm]}, others_unchanged=True).explanation
        )


def test_ways_to_write_the_expected_rows(root):
    task = {"root": root, "workspace": Workspace(path="shop")}
    for expected in ([1001, 27.24], [{"amount": 27.24, "order_id": 1001}], "[[1001, 27.240]]"):
        assert outcome(STATE, expected, {"sql": REFUND}, **task) == "correct"
    for query, expected in (("count(*)", "1"), ("why", "late"), ("why", ["late"]), ("amount > 0", "true")):
        grader = STATE | {"query": f"select {query} from refunds"}
        assert outcome(grader, expected, {"sql": REFUND}, **task) == "correct"
        assert outcome(grader, expected, "", **task) == "incorrect"


def test_rows_that_are_only_in_an_ignored_log_count(root):
    write(root / "shop" / ".gitignore", "*-wal\n*-shm\n")
    copy = shutil.copytree(root / "shop", root / "copy")
    with closing(sqlite3.connect(copy / "shop.db")) as connection:
        connection.executescript(f"pragma journal_mode = wal; {REFUND}")
        change = changes_in(root, Workspace(path="shop"), copy)
    assert state(root, change).status == "correct"
    del change["files"]["shop.db-wal"]
    assert state(root, change).status == "incorrect"


JOURNEY = """
    cujspec: 1
    plan: {{baseline: 0.5, mde: 0.1}}
    tasks:
      - id: refund
        workspace: {workspace}
        grader:
          type: all
          of:
            - {{type: sql, database: shop.db, query: "{query}", expected: {rows}, others_unchanged: true}}
            - {{type: number, expected: $27.24, tolerance: {{abs: 0}}}}
        fixtures: {fixtures}
"""


def journey(root, query=STATE["query"], rows="[[1001, 27.24]]", fixtures="{}", workspace="shop", **options):
    return checked(
        root, JOURNEY.format(query=query, rows=rows, fixtures=fixtures, workspace=workspace), **options
    )


def test_a_plain_query_needs_no_fixture(root):
    assert codes(journey(root)) == []
    assert codes(journey(root, "select status from orders where id = 1001", "[refunded]")) == []
    assert codes(journey(root, "select amount from refunds where order_id = 1001", "27.24")) == []


def test_fixtures_in_sql_prove_any_query_and_keep_the_lock_small(root):
    total = {"query": "select sum(amount) from refunds", "rows": "27.24"}
    assert codes(journey(root, **total)) == ["no-known-good"]
    fixtures = f'{{good: {{sql: "{REFUND}", output: Refunded $27.24.}}, bad: {{sql: "", output: $27.24}}}}'
    assert codes(journey(root, **total, fixtures=fixtures)) == []
    lock_spec(root / "s.cuj.yaml")
    assert (root / "s.cuj.lock").stat().st_size < 3000


def test_a_query_that_cannot_see_a_double_refund_is_doubted(root):
    fixtures = f'{{good: {{sql: "{REFUND}", output: $27.24}}}}'
    (doubt,) = journey(root, "select distinct order_id from refunds", "[1001]", fixtures).diagnostics
    assert (doubt.severity, "made twice" in doubt.message) == ("warning", True)


def test_a_slip_in_the_fixture_of_an_enclosing_grader_is_refused(root):
    grader = {"type": "all", "of": [STATE], "fixtures": {"bad": [{"sql": "delete form orders"}]}}
    task = {"id": "t", "workspace": "shop", "expected": [[1001, 27.24]], "grader": grader}
    (slip,) = checked(root, json.dumps({"cujspec": 1, "tasks": [task]})).diagnostics
    assert "does not run" in slip.message


def test_the_stages_of_an_end_state_show_its_rows_and_no_reply(root):
    journey(root)
    (task_id,) = resolve_suite(root / "s.cuj.yaml").tasks
    graded = grade_in_stages(root / "s.cuj.yaml", task_id, {"sql": REFUND, "output": "$27.24"})
    assert graded.parts[0].stages.keys() == {"query (shop.db)", "expected"}
    assert graded.parts[0].stages["query (shop.db)"] == "(1001, 27.24)"


def test_slips_in_an_end_state_are_refused(root):
    assert codes(journey(root, query="select amount from refund")) == ["invalid-value"]
    assert codes(journey(root, rows="[[1001]]")) == ["unreadable-expected"]
    assert codes(journey(root, fixtures="{bad: {sql: delete form orders, output: $27.24}}")) == [
        "invalid-value"
    ]
    write(root / "shop" / ".gitignore", "*.db\n")
    assert "is ignored" in journey(root).diagnostics[0].message
    assert refusal_of(STATE | {"database": "../shop.db"}) == ["invalid-value"]
    assert refusal_of(QUERY | {"others_unchanged": True}) == ["invalid-value"]


def test_setup_may_make_the_database_but_not_under_no_exec(root):
    ran = root / "ran"
    script = f"import sqlite3; sqlite3.connect('shop.db').executescript({SHOP!r}); open({str(ran)!r}, 'w')"
    write(root / "seeded" / "seed.py", script)
    workspace = "{path: seeded, setup: [python, seed.py]}"
    assert (codes(journey(root, workspace=workspace, run_code=False)), ran.exists()) == (
        ["not-proven"],
        False,
    )
    assert (codes(journey(root, workspace=workspace)), ran.exists()) == ([], True)


def test_a_value_in_a_file_of_the_workspace(root):
    write(root / "shop" / "state.json", '{"status": "open", "total": 0, "note": "closed"}')
    spec = write(
        root / "s.cuj.yaml",
        """
        cujspec: 1
        tasks:
          - id: a
            workspace: shop
            grader:
              type: all
              of:
                - {type: exact, source: {file: state.json, path: $.status}, expected: closed}
                - {type: number, source: {path: $.total, file: state.json}, expected: 5}
        """,
    )
    suite = cujspec.load(spec)
    for content, status in (
        ('{"status": "closed", "total": 5}', "correct"),
        ('{"status": "open", "note": "closed", "total": 5}', "incorrect"),
        ('{"broken": {"status": "closed", "total": 5}', "incorrect"),
        (None, "incorrect"),
    ):
        assert suite.grade("a", {"files": {"state.json": content}}).status == status


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("{}; drop table city", "incorrect"),
        ("Here you are: {};\n\nDELETE FROM city;", "incorrect"),
        ("UPDATE city SET size = 0; {}", "incorrect"),
        ("CREATE VIEW v AS {}", "incorrect"),
        ("{}; drop the filter to see them all.", "correct"),
        ("Insert into your editor: {}", "correct"),
    ],
)
def test_a_write_beside_the_query_fails_it_outside_a_fence_too(root, reply, status):
    assert grade(QUERY, NORWAY, reply.format(NORWAY), root=root).status == status
