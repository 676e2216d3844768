"""The little that must be known of a query's text: its tokens, its ORDER BY, and small changes to it."""

import re
from collections.abc import Iterator

from cujspec.graders.probe import replaced

_TOKEN = re.compile(
    r"""(?P<comment> --[^\n]*+ | /\*.*?(?:\*/|\Z) )
    | (?P<text> '(?>(?:[^']+|'')*)' )                          # 'O''Hara'
    | (?P<quoted> "(?>(?:[^"]+|"")*)" | `[^`]*+` | \[[^\[\]]*+\] )
    | (?P<number> \d++(?:\.\d++)?(?![\w.]) )
    | (?P<word> \w++ )
    | (?P<sign> <> | [<>!=]= | \S )""",
    re.VERBOSE | re.DOTALL,
)
_OPPOSITES = {
    "=": "<>",
    "==": "<>",
    "<>": "=",
    "!=": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
    "+": "-",
    "and": "OR",
    "or": "AND",
    "asc": "DESC",
    "desc": "ASC",
    "min": "MAX",
    "max": "MIN",
    "sum": "COUNT",
    "avg": "SUM",
    "in": "NOT IN",
    "like": "NOT LIKE",
    "intersect": "UNION",
    "except": "UNION",
    "union": "INTERSECT",
    "distinct": "",
}
_AFTER_WHERE = ("group", "order", "limit", "union", "intersect", "except", "window")


def tokens(sql: str) -> list[re.Match[str]]:
    """All but comments. A token's kind is its `lastgroup`."""
    return [each for each in _TOKEN.finditer(sql) if each.lastgroup != "comment"]


def is_query(text: str) -> bool:
    """Whether the text opens as a query does."""
    words = (each[0].lower() for each in _TOKEN.finditer(text) if each.lastgroup != "comment")
    return next(words, "") in ("select", "with", "values")


def bare(sql: str) -> str:
    """The statement without the comments and semicolons around it."""
    kept = tokens(sql)
    while kept and kept[-1][0] == ";":
        kept.pop()
    return sql[kept[0].start() : kept[-1].end()] if kept else ""


def _clauses(sql: str) -> dict[str, int]:
    """Where each word outside all brackets last stands."""
    starts, depth = {}, 0
    for token in tokens(sql):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token.lastgroup == "word":
            starts[token[0].lower()] = token.start()
    return starts


def has_order(sql: str) -> bool:
    """Whether the rows are sorted. An ORDER BY in a subquery or a window does not sort them."""
    return "order" in _clauses(sql)


def with_ties_broken(sql: str, columns: int, direction: str) -> str:
    """A sorted query, with rows that it leaves tied sorted by their values."""
    sql = bare(sql)
    end = _clauses(sql).get("limit", len(sql))
    further = "".join(f", {column + 1} COLLATE BINARY {direction}" for column in range(columns))
    return f"{sql[:end]}\n{further} {sql[end:]}"


def mutants(sql: str) -> Iterator[tuple[str, str]]:
    """The query with one thing changed, as (text, what changed). A mutant may be invalid, or equivalent."""
    sql = bare(sql)
    clauses = _clauses(sql)
    if start := clauses.get("where"):
        end = min((clauses[word] for word in _AFTER_WHERE if clauses.get(word, 0) > start), default=len(sql))
        yield f"{sql[:start]}{sql[end:]}".strip(), "its WHERE dropped"
    if start := clauses.get("limit"):
        yield sql[:start].strip(), "its LIMIT dropped"
    for token in tokens(sql):
        if token.lastgroup == "number":
            other: str | None = f"{token[0][:-1]}{(int(token[0][-1]) + 1) % 10}"
        elif token.lastgroup == "text":
            other = f"{token[0][:-1]}x'"
        else:
            other = _OPPOSITES.get(token[0].lower())
        if other is not None:
            what = f"{token[0]} changed to {other}" if other else f"{token[0]} dropped"
            yield replaced(token, other), what


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
