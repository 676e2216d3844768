"""CPU seconds that `check` takes on one task, by its number of aliases.

The worker process of `math` or `sql` is not counted.

python tests/benchmarks/aliases.py [COUNT…]
"""

import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import cujspec


def word(n):
    return "w" + "".join("bcdfghklmn"[int(digit)] for digit in str(n)) + "o"


# Each grader, and its nth right answer.
GRADERS = {
    "number": ("number", lambda n: 100_000 + 7 * n),
    "number, with units": ("number", lambda n: f"{100_000 + 7 * n} kg"),
    "text": ("text", lambda n: f"Lake {word(n)}"),
    "text, contains": ({"type": "text", "match": "contains"}, lambda n: f"Lake {word(n)}"),
    "text, contains_all": ({"type": "text", "match": "contains_all"}, lambda n: [word(n), "lake"]),
    "exact": ("exact", word),
    "boolean": ("boolean", lambda n: "yes"),
    "choice": ("choice", lambda n: "AB"[n % 2]),
    "date": ("date", lambda n: str(date(1900, 1, 1) + timedelta(3 * n))),
    "list": ("list", lambda n: [word(n), "lake"]),
    "json": ("json", lambda n: {"name": word(n), "size": n}),
    "math": ("math", lambda n: f"{n + 2}\\sqrt{{2}}"),
    "tool_calls": ("tool_calls", lambda n: [{"name": "find", "arguments": {"name": word(n)}}]),
    "sql": ({"type": "sql", "database": "d.db"}, lambda n: f"select n + {7 * n} from t"),
    "any": ({"type": "any", "of": ["text", "exact"]}, word),
    "all": ({"type": "all", "of": ["text", "exact"]}, word),
}


def write_spec(folder, name, aliases):
    grader, answer = GRADERS[name]
    with closing(sqlite3.connect(folder / "d.db")) as database:
        database.executescript("drop table if exists t; create table t (n); insert into t values (2), (3)")
    task = {"id": "a", "grader": grader, "expected": answer(0)}
    task["aliases"] = [answer(n + 1) for n in range(aliases)]
    if name == "choice":
        task["choices"] = ["red", "green", "blue"]
    spec = folder / "s.cuj.yaml"
    spec.write_text(json.dumps({"cujspec": 1, "tasks": [task]}), encoding="utf-8")
    return spec


def seconds(spec):
    start = time.process_time()
    checked = cujspec.check(spec)
    assert checked.ok, checked.diagnostics[:3]
    return time.process_time() - start


if __name__ == "__main__":
    counts = [int(each) for each in sys.argv[1:] if each.isdigit()] or [100, 1_000, 10_000]
    with tempfile.TemporaryDirectory() as temporary:
        for name in [each for each in sys.argv[1:] if each in GRADERS] or GRADERS:
            seconds(write_spec(Path(temporary), name, 2))  # Imports.
            times = (seconds(write_spec(Path(temporary), name, count)) for count in counts)
            print(f"{name:20}", *(f"{each:8.2f}" for each in times), flush=True)
