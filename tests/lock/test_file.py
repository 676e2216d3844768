import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.data import Numeral
from cujspec.errors import InputError
from cujspec.lock.file import Amendment, DamagedLock, Head, lock_text, parse_lock
from cujspec.spec.hashing import form_hashes

TEXT = st.text(st.sampled_from('a1-_#: "\\\n\r\x00\x1b\x85\u2028é\ud83d\ude00\ufeff{}'), max_size=5)
NUMBERS = st.sampled_from(["1.10", "-0", "+1", ".5", "1e3", "1E+3", "007", "5", "9" * 5000]).map(Numeral)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | NUMBERS | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT | st.just("#number"), inner, max_size=3),
    max_leaves=6,
)


def head_of(form, **members):
    hash_ = form_hashes(form)[0]
    usual = {"name": "s", "hash": hash_, "first_hash": hash_, "first_locked_at": "2026-01-01T00:00:00Z"}
    return Head(**usual | {"engine": {"cujspec": "1"}, "sealed_tasks": {}} | members)


def many(tolerance="0.1", tasks=1000):
    grader, files = {"type": "number", "tolerance": {"abs": Numeral(tolerance)}}, {"a.py": "0" * 64}
    return {"tasks": {f"t{n}": {"expected": str(n), "grader": grader, "files": files} for n in range(tasks)}}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.dictionaries(TEXT, VALUES, max_size=3), VALUES, TEXT)
def test_any_form_reads_back_with_its_hash(by_id, value, text):
    grader, files = {"type": "json", "expected": value}, {text: "0"}
    tasks = {id_: {"expected": each, "grader": grader, "files": files} for id_, each in by_id.items()}
    form = {"cujspec": 1, "exclude": {text: text}, "tasks": tasks}
    amendment = Amendment(text, "then", "old", form_hashes(form)[0], weakened=(text, text))
    head = head_of(form, name=text, first_hash="old", amendments=(amendment,))
    lock = parse_lock(lock_text(head, form).encode(), "lock")
    assert lock.head == head
    assert form_hashes(lock.form) == form_hashes(form)


def test_what_tasks_share_is_written_once_and_a_change_to_it_is_one_line():
    old, new = (lock_text(head_of(form), form) for form in (many("0.1"), many("0.2")))
    assert old.count("tolerance") == old.count("a.py") == 1
    changed = set(new.splitlines()) - set(old.splitlines())
    assert {line.split(":")[0].strip() for line in changed} == {"hash", "first_hash", "checksum", "abs"}


def test_the_order_of_tasks_does_not_show():
    form = many(tasks=20)
    backwards = {"tasks": dict(reversed(form["tasks"].items()))}
    assert lock_text(head_of(form), form) == lock_text(head_of(form), backwards)


def test_line_ends_and_a_byte_order_mark_are_no_edit():
    text = lock_text(head_of(many()), many())
    assert parse_lock(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n", "lock").text == text


def test_losing_or_editing_any_line_is_caught():
    form = many(tasks=3)
    amendment = Amendment("why", "then", "old", form_hashes(form)[0], weakened=("gate ship",))
    lines = lock_text(head_of(form, first_hash="old", amendments=(amendment,)), form).splitlines(
        keepends=True
    )
    for index, line in enumerate(lines):
        for other in ("", f"x{line}"):
            with pytest.raises(DamagedLock):
                parse_lock("".join([*lines[:index], other, *lines[index + 1 :]]).encode(), "lock")


def test_a_fresh_checksum_hides_no_gap_in_the_chain_and_no_other_form():
    form = many(tasks=3)
    head = head_of(form, first_hash="first")
    last = Amendment("why", "then", "second", head.hash)
    for chain in ((), (last,)):
        with pytest.raises(DamagedLock, match="gap"):
            parse_lock(lock_text(replace(head, amendments=chain), form).encode(), "lock")
    with pytest.raises(DamagedLock, match="does not have the hash"):
        parse_lock(lock_text(head_of(form), many("0.2", 3)).encode(), "lock").check_form()


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (b"cujspec_lock: 2\n", InputError, "upgrade"),
        (b"\xff\x00", DamagedLock, "not a cujspec lock"),
        (b"cujspec_lock: 1\n<<<<<<< HEAD\n", DamagedLock, "merge conflict"),
    ],
)
def test_other_content_is_named(content, error, message):
    with pytest.raises(error, match=message):
        parse_lock(content, "lock")


def test_a_database_in_a_fixture_is_packed():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("create table a (x); create table b (y); insert into a values (x'ff80')")
        text = database.serialize().decode("utf-8", "surrogateescape")
    task = {
        "fixtures": {"bad": [{"files": {"shop.db": text + str(n)}} for n in range(14)]},
        "vars": {text: 1},
    }
    form = {"tasks": {"t": task}}
    written = lock_text(head_of(form), form)
    assert len(written) < len(text) == 12 * 1024
    assert parse_lock(written.encode(), "lock").form == form
