"""The query that a reply commits to: in a fence, in inline code, or in its prose."""

import re
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from cujspec import limits
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.retraction import withdrawal
from cujspec.graders.sql.syntax import bare, is_query, tokens
from cujspec.patterns import LimitExceeded

_FENCED = re.compile(
    r"""```++ (?: [ \t]*+ (?P<language> (?!select\b|with\b) [\w+-]*+ ) [ \t]*+ \n | (?:sql(?:ite)?\b)? )
        (?P<sql> .*? ) (?: ```++ | \Z )
    | <(?P<tag> sql | query | answer )> (?P<tagged> (?>(?:(?!</?(?P=tag)>|```).)*) ) </(?P=tag)>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_START = re.compile(
    r"""(?P<mark> [`*"]{0,3}+ ) (?<![^\W_])
    (?P<sql> select\s | with \s++ (?:recursive\s++)? \w{1,128}+ \s*+ (?:\([^()]{0,500}+\))? \s*+ as \s*+ \( )""",
    re.VERBOSE | re.IGNORECASE,
)
_KEYWORDS = """select|from|where|group|order|having|limit|offset|union|intersect|except|window
    |join|inner|left|right|full|cross|natural|on|using|and|or|not|as|case|when|then|else|end"""
_WRITE = r"""(?: (?:drop|alter) \s++ (?:table|view|index) \b                      # but not "Drop the rest"
    | delete \s++ from \s++ [^\s;]++ \s*+ (?: where\b | ; | \Z ) | update \s++ \S++ \s++ set \b
    | (?:insert|replace) \s++ into \s++ [^\s(]++ \s*+ (?: \( | values\b | select\b )
    | create \s++ (?:temp\w*+\s++)? (?:table|view) \s++ [^\s(]++ \s*+ (?: \( | as\b | not\b ) )"""
_OPENS_WITH_WRITE = re.compile(rf"\s*+ {_WRITE}", re.VERBOSE | re.IGNORECASE)
# Literals, comments and a second statement are matched only to be passed over.
_END = re.compile(
    rf"""'[^']*+' | "[^"]*+" | --[^\n]*+ | ; \s*+ (?= {_WRITE} )
    | (?P<end> ; | [.:?] (?=\s|\Z) | ``` | </
      | [ ] (?= or,? [ ]++ [`*"]*+ select\b )                             # SELECT 1 or SELECT 2
      | \n (?= [ \t]*+\n \s{{0,200}}+ (?! (?:{_KEYWORDS})\b | [(),] | -- ) )      # a new paragraph
      | \n (?= (?! (?:{_KEYWORDS})\b ) (?-i: [A-Z][a-z]++ (?: [ ][a-z]++[ ][a-z] | : ) ) )  # This query gives
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# The end of a line that introduces a query, and the verb in "Don't use:".
_LEAD_IN = re.compile(r"(?:[ ](?:use|run|write))?[\s:]*+\Z")
_ALTERNATIVE = re.compile(
    r"""(?: \A | [.;:\n] ) [\s,*#(]*+ (?: or | otherwise | if ) \b
    | \b(?: alternative(?:ly)? | another[ ](?:way|option|approach) | (?:can|could)[ ]also | option[ ]\w )\b
    | \A [\s;,]*+ \Z""",
    re.VERBOSE | re.IGNORECASE,
)
_REACH = 200


@dataclass(frozen=True)
class _Span:
    start: int  # With the fence or the marks around the query.
    end: int
    sql: str

    @cached_property
    def squeezed(self) -> str:
        return "".join(self.sql.lower().split()).rstrip(";")


def queries_in(reply: str) -> list[str]:
    """The reply's last query, after those that it offers as alternatives to it. Raises LimitExceeded."""
    spans = _at_most(_fenced(reply)) or _whole(reply) or _likeliest(_at_most(_in_prose(reply)))
    kept: list[_Span] = []
    for span in spans:
        if not _is_denied(reply, span) and not any(_is_piece(span, each) for each in kept):
            kept.append(span)
        elif kept and kept[-1].sql == span.sql and _is_denied(reply, span):
            kept.pop()
    if kept and withdrawal(Reply(reply[kept[-1].end :]), 0) is not None:
        return []
    offered = deque(kept[-1:])
    for span in reversed(kept[:-1]):
        if not _ALTERNATIVE.search(reply[max(span.end, offered[0].start - _REACH) : offered[0].start]):
            break
        offered.appendleft(span)
    return list(dict.fromkeys(span.sql for span in offered))


def _at_most(spans: Iterator[_Span]) -> list[_Span]:
    found = list(islice(spans, limits.SQL_QUERIES + 1))
    if len(found) > limits.SQL_QUERIES:
        raise LimitExceeded(f"the reply holds over {limits.SQL_QUERIES} queries")
    return found


def _fenced(reply: str) -> Iterator[_Span]:
    for block in _FENCED.finditer(reply):
        sql = (block["sql"] or block["tagged"] or "").strip()
        if is_query(sql) or (sql and "sql" in (block["language"] or "").lower()):
            yield _Span(block.start(), block.end(), sql)


def _whole(reply: str) -> list[_Span]:
    if _OPENS_WITH_WRITE.match(reply) or (is_query(reply) and _parses(reply, needs_table=False)):
        return [_Span(0, len(reply), reply.strip())]
    return []


def _in_prose(reply: str) -> Iterator[_Span]:
    position, room = 0, limits.PARSED_CODE_CHARACTERS
    while opening := _START.search(reply, position):
        start, mark = opening.start("sql"), opening["mark"][::-1]
        end = position = next(
            (each.start() for each in _END.finditer(reply, start) if each["end"]), len(reply)
        )
        if mark and (closed := reply.find(mark, start, end + len(mark) + 1)) >= 0:
            end, position = closed, closed + len(mark)
        room -= max(end, position) - start
        if room < 0:
            raise _too_long()
        sql = reply[start:end].strip()
        inner = _START.search(reply, opening.end(), end)
        if inner and not sql.startswith(("SELECT", "WITH")) and not _parses(sql, needs_table=False):
            position = inner.start()  # "We select the names with SELECT name …"
        else:
            yield _Span(opening.start(), position, sql)


def _likeliest(spans: list[_Span]) -> list[_Span]:
    """Prose also says "select the largest", and "`SELECT name` picks the column"."""
    likely = [
        span
        for span in spans
        if _parses(span.sql, needs_table=True)
        or (span.sql.startswith(("SELECT", "WITH")) and "FROM" in span.sql)
    ]
    return likely or [span for span in spans if span.sql.startswith("SELECT") or " from " in span.sql][:1]


def _parses(sql: str, *, needs_table: bool) -> bool:
    """Whether SQLite takes it for one query. Nothing runs: no step is authorized."""
    if len(sql) > limits.PARSED_CODE_CHARACTERS:
        raise _too_long()
    sql = bare(sql)
    words = {each[0].lower() for each in tokens(sql)}
    if ";" in words or (needs_table and "from" not in words):
        return False
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
        try:
            # The parser meets a stray last word only after it has handed the query on, unless it is in brackets.
            connection.execute(f"SELECT * FROM ({sql}\n)")
        except (sqlite3.Error, ValueError) as error:
            return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_AUTH
    return False


def _too_long() -> LimitExceeded:
    return LimitExceeded(
        f"the queries in the prose come to over {limits.PARSED_CODE_CHARACTERS:,} characters"
    )


def _is_denied(reply: str, span: _Span) -> bool:
    """The words around it are read as if the query were one word in their sentence."""
    before = _LEAD_IN.sub("", reply[max(0, span.start - _REACH) : span.start], count=1).replace("n't", " not")
    around = Reply(f"{before} Q {reply[span.end : span.end + _REACH].lstrip()}")
    return is_denied(around, len(before) + 1, len(before) + 2)


def _is_piece(span: _Span, earlier: _Span) -> bool:
    """Whether an explanation only quotes a subquery or a clause of an earlier query."""
    if f"({span.squeezed})" in earlier.squeezed:
        return True
    return span.squeezed in earlier.squeezed and not (is_query(span.sql) and "from" in span.squeezed)
