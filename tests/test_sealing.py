import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.errors import CujspecError, InputError
from cujspec.sealing import (
    Key,
    SealError,
    decrypt_text,
    encrypt_text,
    find_key,
    keyed_digest,
    open_sealed,
    sealed_bytes,
)

KEY, OTHER = Key(b"k" * 32), Key(b"o" * 32)
ROWS = b'{"id": "h", "expected": "yes"}\r\n\x00\x80\x00'


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=()), max_size=600))
def test_any_text_comes_back(text):
    token = encrypt_text(KEY, text)
    assert token.isascii()
    assert token == encrypt_text(KEY, text)
    assert decrypt_text(KEY, token) == text


def test_length_tells_no_short_answer_from_another():
    assert len({len(encrypt_text(KEY, text)) for text in ("", "no", "yes", "x" * 255)}) == 1
    assert len({len(encrypt_text(KEY, "x" * size)) for size in range(100_000, 101_000, 100)}) == 1


@pytest.mark.parametrize("token", [encrypt_text(OTHER, "yes"), "", "é", "AAAA", encrypt_text(KEY, "yes")[4:]])
def test_a_foreign_or_damaged_token_is_refused(token):
    with pytest.raises(SealError):
        decrypt_text(KEY, token)


def test_a_digest_depends_on_the_key():
    assert keyed_digest(KEY, "yes") == keyed_digest(KEY, "yes") != keyed_digest(OTHER, "yes")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_file_opens_with_either_line_end(tmp_path, line_end):
    path = tmp_path / "h.sealed"
    path.write_bytes(sealed_bytes(KEY, ".jsonl", ROWS).replace(b"\n", line_end))
    assert open_sealed(path, KEY) == (".jsonl", ROWS)


def test_every_changed_byte_is_refused(tmp_path):
    path, sealed = tmp_path / "h.sealed", sealed_bytes(KEY, ".jsonl", ROWS)
    for index, byte in enumerate(sealed):
        path.write_bytes(sealed[:index] + bytes([byte ^ 1]) + sealed[index + 1 :])
        with pytest.raises(CujspecError) as refusal:
            open_sealed(path, KEY)
        assert "wrong key" not in str(refusal.value)


def test_a_wrong_key_and_a_later_format_are_named(tmp_path):
    path = tmp_path / "h.sealed"
    path.write_bytes(sealed_bytes(KEY, ".csv", ROWS))
    with pytest.raises(SealError, match="wrong key"):
        open_sealed(path, OTHER)
    path.write_bytes(b"cujspec sealed 2\nanything")
    with pytest.raises(InputError, match="format 2: upgrade"):
        open_sealed(path, KEY)


def test_the_key_comes_from_the_file_then_the_variable(tmp_path, monkeypatch):
    assert find_key(None) is None
    monkeypatch.setenv("CUJSPEC_KEY", " ")
    assert find_key(None) is None
    monkeypatch.setenv("CUJSPEC_KEY", KEY.reveal())
    assert find_key(None) == KEY
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbf" + OTHER.reveal().encode() + b"\r\n")
    assert find_key(tmp_path / "key") == OTHER


def test_no_error_and_no_repr_shows_the_key(tmp_path, monkeypatch):
    text = KEY.reveal()
    shown = [repr(KEY), str(KEY)]
    for bad in (text[:-1], text.replace("6b", "6c", 1), text + text):
        monkeypatch.setenv("CUJSPEC_KEY", bad)
        with pytest.raises(InputError) as refusal:
            find_key(None)
        shown.append(str(refusal.value))
    with pytest.raises(InputError, match="not the key itself") as refusal:
        find_key(tmp_path / text)
    assert not any("6b6b" in each or "kkk" in each for each in [*shown, str(refusal.value)])


def test_a_key_travels_to_a_worker():
    assert decrypt_text(pickle.loads(pickle.dumps(KEY)), encrypt_text(KEY, "yes")) == "yes"
