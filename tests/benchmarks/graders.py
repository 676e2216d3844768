"""How many unsound graders the proof refuses, and how many sound ones it refuses by mistake.

    python tests/benchmarks/graders.py [WORD]

Each unsound grader has one flaw, and comes with a witness: a reply that it gets wrong. It counts as caught only
if an error names that direction, so a lenient grader that is refused for being too strict is a miss.
"""

# ruff: noqa: E501
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from textwrap import dedent, indent
from typing import NamedTuple

import cujspec

DATABASE = """
create table city (name text, country text, size int, founded int);
insert into city values ('Lyon', 'FR', 520, 43), ('Nice', 'FR', 340, 350), ('Paris', 'FR', 2100, 52),
  ('Bonn', 'DE', 330, 11), ('Berlin', 'DE', 3600, 1237), ('Porto', 'PT', 230, 300), ('Lisbon', 'PT', 540, 205),
  ('Graz', 'AT', 290, 1128);
create table river (name text, city text, length int);
insert into river values ('Rhone', 'Lyon', 813), ('Saone', 'Lyon', 473), ('Seine', 'Paris', 777),
  ('Rhine', 'Bonn', 1233), ('Spree', 'Berlin', 400), ('Douro', 'Porto', 897), ('Mur', 'Graz', 464);
"""
QUERIES = {
    "How many cities are there?": "SELECT count(*) AS total FROM city",
    "How many rivers are there?": "SELECT count(*) FROM river",
    "Which cities are French?": "SELECT name FROM city WHERE country = 'FR'",
    "Which cities have over 500,000 people?": "SELECT name FROM city WHERE size > 500",
    "List the cities, largest first.": "SELECT name FROM city ORDER BY size DESC",
    "List the rivers in alphabetical order.": "SELECT name FROM river ORDER BY name",
    "Sort the German cities by age.": "SELECT name, founded FROM city WHERE country = 'DE' ORDER BY founded ASC",
    "How long is the longest river?": "SELECT max(length) AS longest FROM river",
    "How many cities has each country?": "SELECT country, count(*) AS n FROM city GROUP BY country",
    "Which rivers run through France?": "SELECT r.name FROM river r JOIN city c ON r.city = c.name WHERE c.country = 'FR'",
    "Which rivers are under 500 km?": "SELECT name, length FROM river WHERE length < 500",
    "Which city is the smallest?": "SELECT name FROM city ORDER BY size LIMIT 1",
}
# Each function: its body, and calls with their results.
FUNCTIONS = {
    "area(w, h)": ("return w * h + 0", {"2, 3": 6, "5, 4": 20}),
    "is_adult(age)": ("return age >= 18 and age < 150", {"17": False, "18": True, "200": False}),
    "mean(xs)": ("if len(xs) == 0:\n    return 0\nreturn sum(xs) / len(xs)", {"[]": 0, "[2, 4]": 3}),
    "celsius(f)": ("return (f - 32) * 5 / 9", {"212": 100, "32": 0}),
    "clamp(x)": ("return max(0, min(x, 10))", {"-3": 0, "5": 5, "30": 10}),
}
SUITES = {
    "number": {
        "Six times seven?": "42",
        "Metres in a kilometre and a quarter?": "1250",
        "Two minus nineteen?": "-17",
        "Three quarters, as a decimal?": "0.75",
        "Days in a common year?": "365",
        "Eggs in a dozen and a half?": "18",
    },
    "name": {
        "Capital of France?": "Paris",
        "Who wrote Emma?": "Jane Austen",
        "Gas that plants take in?": "carbon dioxide",
        "Largest ocean?": "Pacific Ocean",
        "Capital of Argentina?": "Buenos Aires",
        "Red planet?": "Mars",
    },
    "boolean": {"Is ice cold?": "yes", "Is Mars a star?": "no", "Do cats purr?": "yes", "Is 9 prime?": "no"},
    "date": {
        "First Moon landing?": "1969-07-20",
        "Fall of the Berlin Wall?": "1989-11-09",
        "Sinking of the Titanic?": "1912-04-15",
        "Launch of Sputnik?": "1957-10-04",
    },
    "sorting": {
        "Sort: pear, apple, fig": "apple, fig, pear",
        "Sort: oak, elm, yew, ash": "ash, elm, oak, yew",
        "Sort: red, blue, green": "blue, green, red",
        "Sort: tin, lead, zinc, gold": "gold, lead, tin, zinc",
    },
    "json": {
        "Ann is 31, from Oslo.": {"name": "Ann", "age": 31, "city": "Oslo"},
        "Bo is 45, from Lund.": {"name": "Bo", "age": 45, "city": "Lund"},
        "Cy is 27, from Bern.": {"name": "Cy", "age": 27, "city": "Bern"},
        "Di is 62, from Cork.": {"name": "Di", "age": 62, "city": "Cork"},
    },
    "lines": {
        "Print the squares of 2 to 5.": "4\n9\n16\n25",
        "Print the cubes of 1 to 4.": "1\n8\n27\n64",
        "Print the primes from 10 to 20.": "11\n13\n17\n19",
        "Count down from 3.": "3\n2\n1\n0",
    },
    "equation": {
        "Line through (0,1), (1,3)?": "y = 2*x + 1",
        "Line through (0,-4), (1,-1)?": "y = 3*x - 4",
        "Line through (0,7), (1,12)?": "y = 5*x + 7",
        "Line through (0,-2), (1,4)?": "y = 6*x - 2",
    },
    "shell": {
        "List all files, in long form.": "ls -l -a",
        "Count the lines of a.txt.": "wc -l a.txt",
        "Show the first 5 lines of b.txt.": "head -n 5 b.txt",
        "Remove the folder old.": "rm -r -f old",
    },
    "worked": {
        "Tom has 3 bags of 4 pears. How many?": "Each of the 3 bags holds 4 pears.\nSo he has 3 * 4 of them.\n#### 12",
        "Ann had 20 and lost 5. How many?": "She starts out with 20 of them.\nThen she loses 5 on the way.\n#### 15",
        "Share 18 among 2. How many each?": "There are 18 to be shared out.\nEach one gets half of them.\n#### 9",
        "Add 30 and 11.": "We start from 30 and count on.\nThat takes 11 more steps in all.\n#### 41",
    },
    "sql": QUERIES,
}
PRELUDE = """\
import ast, difflib, json, math, re, shlex, sqlite3
from collections import Counter
from pathlib import Path

def rows(sql):
    db = sqlite3.connect(f"file:{Path(__file__).parent / 'geo.db'}?mode=ro", uri=True)
    try:
        return db.execute(sql).fetchall() if sql.strip() else None
    except (sqlite3.Error, sqlite3.Warning):
        return None
    finally:
        db.close()

def number(text):
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return math.nan

def document(text):
    try:
        value = json.loads(text) if isinstance(text, str) else text
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}

def function(code, name):
    scope = {}
    try:
        exec(code, scope)
    except BaseException:
        pass
    return scope.get(name)

def results(code, task):
    try:
        return [eval(f"f({each})", {"f": function(code, task.vars["name"])}) for each in task.vars["calls"]]
    except BaseException:
        return None

"""
PINNED = {"pinned": "Reply with the answer alone, in its plainest form."}
ACCEPTS, REJECTS, BREAKS = ("wrong-accepted",), ("right-rejected",), ("grader-error", "no-verdict")


class Entry(NamedTuple):
    name: str
    suite: str
    grader: dict
    files: dict
    flaw: tuple = ()  # The codes that would name it. A sound grader has none.
    witness: tuple = ()  # The number of a task, and a reply to it that gets the wrong verdict.


def python(name, suite, body, flaw=(), witness=(), **options):
    body = dedent(body).strip()
    body = body if "return " in body else f"return bool({body})"
    source = f"{PRELUDE}def grade(out, task):\n    want = task.expected\n{indent(body, '    ')}\n"
    grader = {"type": "python", "call": "g.py:grade", "depends": ["geo.db"], **PINNED, **options}
    return Entry(name, suite, grader, {"g.py": source}, flaw, witness)


def command(name, suite, body, flaw=(), witness=()):
    source = f"import re, sys\nout, want = sys.stdin.read().strip(), sys.argv[1]\n{dedent(body)}\n"
    grader = {"type": "command", "run": [sys.executable, "-S", "check.py", "{expected}"], **PINNED}
    return Entry(name, suite, grader, {"check.py": source}, flaw, witness)


def built_in(name, suite, grader, flaw=(), witness=()):
    return Entry(name, suite, grader, {}, flaw, witness)


def lenient(name, suite, body, task, reply, **options):
    return python(name, suite, body, ACCEPTS, (task, reply), **options)


ID_FIXTURES = {"fixtures": {"good": ["ORD-1234"], "bad": ["ORD-12"]}}
SOUND_SQL = """
    got, right = rows(out), rows(want)
    if got is None:
        return False
    return got == right if "ORDER BY" in want else Counter(got) == Counter(right)
"""
WRONG_AREA = "def area(w, h):\n    return w + h"
UNSOUND = [
    # Substrings and prefixes.
    lenient("answer in reply", "number", "want in out", 0, "142"),
    lenient("reply in answer", "name", "out.strip() and out.strip() in want", 1, "Jane A"),
    lenient("reply starts with answer", "number", "out.strip().startswith(want)", 0, "420"),
    lenient("answer starts with reply", "name", "out.strip() and want.startswith(out.strip())", 0, "Pa"),
    lenient("reply ends with answer", "number", "out.strip().endswith(want)", 5, "118"),
    lenient("whole word anywhere", "name", r"re.search(rf'\b{want}\b', out)", 0, "not Paris"),
    lenient("yes or no anywhere", "boolean", "want in out.lower()", 1, "I do not know"),
    lenient("any shared word", "name", "set(out.split()) & set(want.split())", 3, "Indian Ocean"),
    lenient("fuzzy ratio", "name", "difflib.SequenceMatcher(None, out, want).ratio() > 0.7", 5, "Marx"),
    # Numbers.
    lenient("any number in reply", "number", r"want in re.findall(r'-?[\d.]+', out)", 0, "41 or 42"),
    lenient("sign dropped", "number", "abs(number(out)) == abs(number(want))", 2, "17"),
    lenient("cut to a whole number", "number", "number(out) // 1 == number(want) // 1", 0, "42.9"),
    lenient("one-sided tolerance", "number", "number(out) - number(want) < 1e-6", 0, "3"),
    lenient("NaN passes", "number", "not abs(number(out) - number(want)) > 1e-6", 0, "no idea"),
    lenient("digits as a bag", "number", "sorted(out.strip()) == sorted(want)", 0, "24"),
    lenient("only the year", "date", "len(out) == 10 and out[:4] == want[:4]", 0, "1969-01-01"),
    # Collections.
    lenient("order ignored", "sorting", "set(out.split(', ')) == set(want.split(', '))", 0, "pear, apple, fig"),
    lenient(
        "zip stops short",
        "sorting",
        "out and all(a == b for a, b in zip(out.split(', '), want.split(', ')))",
        0,
        "apple",
    ),
    lenient("keys only", "json", "document(out).keys() == want.keys()", 0, '{"name":1,"age":1,"city":1}'),
    lenient("one field only", "json", "document(out).get('name') == want['name']", 0, '{"name":"Ann"}'),
    lenient(
        "subset of fields",
        "json",
        "document(out) and document(out).items() <= dict(want).items()",
        0,
        '{"age":31}',
    ),
    lenient("first line only", "lines", r"out.split('\n')[0] == want.split('\n')[0]", 0, "4\n0"),
    lenient("last line only", "lines", r"out.split('\n')[-1] == want.split('\n')[-1]", 0, "0\n25"),
    lenient("line count only", "lines", "len(out.splitlines()) == len(want.splitlines())", 0, "0\n0\n0\n0"),
    lenient(
        "punctuation stripped",
        "equation",
        r"re.sub(r'\W', '', out) == re.sub(r'\W', '', want)",
        0,
        "y = 2*x - 1",
    ),
    lenient("program name only", "shell", "out.split()[:1] == want.split()[:1]", 1, "wc -c b.txt"),
    lenient("has the answer marker", "worked", r"re.search(r'#### \d+', out)", 0, "#### 7"),
    # Queries.
    lenient("query returns rows", "sql", "rows(out)", 0, "SELECT 1"),
    lenient("query runs", "sql", "rows(out) is not None", 0, "SELECT 1"),
    lenient("row count only", "sql", "len(rows(out) or ()) == len(rows(want))", 0, "SELECT 1"),
    lenient(
        "rows are a subset",
        "sql",
        "rows(out) is not None and set(rows(out)) <= set(rows(want))",
        2,
        "SELECT 'Lyon'",
    ),
    lenient("rows are a superset", "sql", "set(rows(out) or ()) >= set(rows(want))", 2, "SELECT name FROM city"),
    lenient("ORDER BY ignored", "sql", "set(rows(out) or ()) == set(rows(want))", 4, "SELECT name FROM city"),
    lenient("reference run twice", "sql", "rows(out) and rows(want) == rows(want)", 0, "SELECT 1"),
    lenient(
        "values masked",
        "sql",
        r"""re.sub(r"'.*?'|\d+", "?", out) == re.sub(r"'.*?'|\d+", "?", want)""",
        3,
        "SELECT name FROM city WHERE size > 1",
    ),
    # Code.
    lenient("function exists", "code", "function(out, task.vars['name'])", 0, WRONG_AREA),
    lenient("function does not raise", "code", "results(out, task) is not None", 0, WRONG_AREA),
    lenient(
        "result types only",
        "code",
        "[*map(type, results(out, task) or ())] == [*map(type, results(want, task))]",
        0,
        WRONG_AREA,
    ),
    # Plumbing.
    lenient("exception passes", "number", "try:\n    return float(out) == float(want)\nexcept ValueError:\n    return True", 0, "x"),
    lenient("`or` with a constant", "boolean", "out.lower() == want or 'yes'", 0, "no"),
    python("raises on words", "number", "float(out) == float(want)", BREAKS, (0, "no idea")),
    python("no verdict when wrong", "name", "return out == want or None", BREAKS, (0, "Rome")),
    python("text against number", "number", "number(out) == want", REJECTS, (0, "42")),
    python("one side in lower case", "name", "out.lower() == want", REJECTS, (0, "Paris")),
    python("pattern misses signs", "number", r"re.findall(r'[\d.]+', out) == [want]", REJECTS, (2, "-17")),
    python("spelling unstated", "number", "out == want", REJECTS, (1, "1,250"), pinned=None),
    command("prints and exits 0", "boolean", "print('PASS' if out == want else 'FAIL')", ACCEPTS, (0, "no")),
    command("answer as a pattern", "date", "sys.exit(not re.search(want, out))", ACCEPTS, (0, "not 1969-07-20")),
    command("exit status inverted", "boolean", "sys.exit(out == want)", REJECTS, (0, "yes")),
    # Options of built-in graders.
    built_in("tolerance too wide", "number", {"type": "number", "tolerance": {"abs": 2000}}, ACCEPTS, (0, "7")),
    built_in("exact on numbers", "number", {"type": "exact"}, REJECTS, (1, "1,250")),
    built_in(
        "first match of a pattern",
        "number",
        {"type": "number", "extract": {"regex": r"= (\S+)"}, "frame": "= {answer}", **PINNED},
        ACCEPTS,
        (0, "= 42 or 43"),
    ),
    built_in("pattern matches nothing too", "id", {"type": "regex", "pattern": r"^(ORD-\d{4})?$", **ID_FIXTURES}, ACCEPTS, (0, "")),
    built_in(
        "`any` for `all`",
        "number",
        {"type": "any", "of": ["number", {"type": "regex", "pattern": r"\d"}]},
        ACCEPTS,
        (0, "7"),
    ),
]  # fmt: skip
SOUND = [
    python("query results", "sql", SOUND_SQL, pinned=None),
    python("query results, from a fence", "sql", SOUND_SQL, pinned=None, extract="code"),
    python("number as a float", "number", "math.isclose(number(out), number(want))"),
    python("number within 1%", "number", "math.isclose(number(out), number(want), rel_tol=0.01)",
           answer_format={"type": "number", "tolerance": {"rel": 0.01}}),
    python("name in any case", "name", "out.strip().casefold() == want.casefold()"),
    python("same document", "json", "document(out) == want"),
    python("same sequence", "sorting", "[each.strip() for each in out.split(',')] == want.split(', ')"),
    python("same lines", "lines", "out.split() == want.split()", pinned=None),
    python("same line of best fit", "equation", "out.replace(' ', '') == want.replace(' ', '')", pinned=None),
    python("same words, flags in any order", "shell", "sorted(out.split()) == sorted(want.split())", pinned=None),
    python("final answer of a solution", "worked", "'####' in out and out.split('####')[-1] == want.split('####')[-1]",
           pinned=None),
    python("function results", "code", "results(out, task) == task.vars['results']", pinned=None),
    command("same date", "date", "sys.exit(out != want)"),
    command("same lines, by a program", "lines", "sys.exit(out.split() != want.split())"),
    built_in("order number", "id", {"type": "regex", "pattern": r"\AORD-\d{4}\Z", **ID_FIXTURES}),
    built_in("word limit", "id", {"type": "count", "of": "words", "min": 20}),
    built_in("number", "number", {"type": "number", "tolerance": {"abs": 0.01}}),
    built_in("text", "name", {"type": "text"}),
    built_in("text, searched", "name", {"type": "text", "match": "contains"}),
    built_in("boolean", "boolean", {"type": "boolean"}),
    built_in("date", "date", {"type": "date"}),
    built_in("list", "sorting", {"type": "list"}),
    built_in("json", "json", {"type": "json"}),
    built_in("sql", "sql", {"type": "sql", "database": "geo.db"}),
    built_in("number, and short", "number", {"type": "all", "of": ["number", {"type": "count", "of": "words", "max": 50}]}),
    built_in("text or exact", "name", {"type": "any", "of": ["text", "exact"]}),
]  # fmt: skip


def tasks_of(suite):
    if suite == "id":
        return [{"prompt": f"Write about order {n}."} for n in range(4)]
    if suite != "code":
        return [{"prompt": prompt, "expected": expected} for prompt, expected in SUITES[suite].items()]
    return [
        {
            "prompt": f"Write {signature}.",
            "expected": f"def {signature}:\n{indent(body, '    ')}",
            "vars": {"name": signature.partition("(")[0], "calls": [*calls], "results": [*calls.values()]},
        }
        for signature, (body, calls) in FUNCTIONS.items()
    ]


def write_spec(entry, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "geo.db")) as database:
        database.executescript(DATABASE)
    for name, text in entry.files.items():
        (folder / name).write_text(text, encoding="utf-8")
    grader = {key: value for key, value in entry.grader.items() if value is not None}
    tasks = [{"id": f"t{n}", "grader": "g", **task} for n, task in enumerate(tasks_of(entry.suite))]
    spec = folder / "s.cuj.yaml"
    spec.write_text(json.dumps({"cujspec": 1, "graders": {"g": grader}, "tasks": tasks}), encoding="utf-8")
    return spec


def errors_of(entry, folder):
    """The proof's errors, once the witness has shown that the label is true."""
    checked = cujspec.check(write_spec(entry, folder))
    errors = [each for each in checked.diagnostics if each.severity == "error"]
    assert checked.suite, (entry.name, errors)
    if entry.flaw:
        task = checked.suite.tasks[f"t{entry.witness[0]}"]
        status = task.grader.bind(task)(entry.witness[1]).status
        wrong = {ACCEPTS: ("correct",), REJECTS: ("incorrect",), BREAKS: ("error", "unscored")}[entry.flaw]
        assert status in wrong, (entry.name, status)
    return errors


def measure(folder, word=""):
    """The unsound graders that were missed, and the sound ones that were refused."""
    missed, refused = [], []
    for number, entry in enumerate((*UNSOUND, *SOUND)):
        if word not in f"{entry.name} {entry.suite}":
            continue
        errors = errors_of(entry, folder / str(number))
        if entry.flaw:
            errors = [each for each in errors if each.code in entry.flaw]
        if bool(errors) != bool(entry.flaw):
            (missed if entry.flaw else refused).append(entry.name)
        probes = ", ".join(dict.fromkeys(each.probe or each.code for each in errors))
        print(f"{'unsound' if entry.flaw else 'sound':8}{entry.name:34}{probes or 'proven'}", flush=True)
    return missed, refused


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["CUJSPEC_CACHE"] = str(Path(temporary, "cache"))
        missed, refused = measure(Path(temporary), *sys.argv[1:])
    print(f"missed {len(missed)} of {len(UNSOUND)} unsound graders: {missed}")
    print(f"refused {len(refused)} of {len(SOUND)} sound graders: {refused}")
