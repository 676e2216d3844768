"""The holdout's key, and authenticated encryption under it (AES-256-SIV).

SIV needs no nonce, so the same text and key always give the same bytes: builds repeat, and sealing
an unchanged dataset again leaves the hash alone.
"""

import base64
import hashlib
import hmac
import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cujspec.errors import CujspecError, InputError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

KEY_VARIABLE = "CUJSPEC_KEY"
SEALED_SUFFIX = ".sealed"
FORMAT = 1

_KEY_PREFIX = "cujspec-key-"
_KEY = re.compile(rf"{_KEY_PREFIX}([0-9a-f]{{64}})([0-9a-f]{{8}})")
_KEY_FILE_BYTES = 4096
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?cujspec sealed ([0-9]{1,6})\r?\n(?:key ([0-9a-f]{16})\r?\n)?")
_SHORTEST = 256


class SealError(CujspecError):
    """The key is the wrong one, or what was sealed has changed."""


@dataclass(frozen=True)
class Key:
    """The secret that seals a holdout. Only `reveal` shows it."""

    secret: bytes = field(repr=False)
    file: Path | None = field(default=None, compare=False)  # Where it was read from.

    @classmethod
    def generate(cls) -> Self:
        return cls(os.urandom(32))

    @classmethod
    def parse(cls, text: str, source: str = "the key") -> Self:
        """The key that `reveal` wrote. Errors name `source`, and never show the text."""
        found = _KEY.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"{source} does not hold a cujspec key: use the whole line that `cujspec keygen` printed, "
                f"which starts with {_KEY_PREFIX}"
            )
        key = cls(bytes.fromhex(found[1]))
        if key.reveal() != found[0]:
            raise InputError(f"{source} holds a key with a mistyped character: copy it again")
        return key

    def reveal(self) -> str:
        return f"{_KEY_PREFIX}{self.secret.hex()}{self._derived('check')[:4].hex()}"

    @property
    def fingerprint(self) -> str:
        """A public name for the key, which tells a wrong key from a damaged file."""
        return self._derived("fingerprint")[:8].hex()

    def _derived(self, purpose: str) -> bytes:
        return hmac.digest(self.secret, f"cujspec {FORMAT} {purpose}".encode(), hashlib.sha512)


def find_key(key_file: str | os.PathLike[str] | None = None) -> Key | None:
    """The key in `key_file`, else in CUJSPEC_KEY. A blank variable, as CI gives a fork, is no key."""
    if key_file is None:
        text = os.environ.get(KEY_VARIABLE, "")
        return Key.parse(text, KEY_VARIABLE) if text.strip() else None
    if _KEY_PREFIX in str(key_file) and _KEY.search(str(key_file)):
        raise InputError(f"--key-file takes a file's path, not the key itself: put that in {KEY_VARIABLE}")
    try:
        with Path(key_file).open(encoding="utf-8-sig") as file:
            return Key(Key.parse(file.read(_KEY_FILE_BYTES), str(key_file)).secret, Path(key_file).absolute())
    except OSError as error:
        raise InputError(f"cannot read the key file {key_file} ({error.strerror}): check its path") from None
    except UnicodeDecodeError:
        raise InputError(f"the key file {key_file} is not UTF-8 text: save it as UTF-8") from None


def keyed_digest(key: Key, text: str) -> str:
    """A hash of sealed text against which nobody can test guesses without the key."""
    return hmac.digest(key._derived("digest"), text.encode("utf-8", "surrogatepass"), hashlib.sha256).hex()


def encrypt_text(key: Key, text: str) -> str:
    """The text as one ASCII token. Equal texts give equal tokens, so put a task's id in with its text."""
    return base64.b64encode(_encrypted(key, "text", text.encode("utf-8", "surrogatepass"))).decode("ascii")


def decrypt_text(key: Key, token: str) -> str:
    plain = _decrypted(key, "text", token.encode("ascii", "replace"))
    if plain is None:
        raise SealError(
            "sealed text cannot be opened: the key is not the one that sealed it, or the text has changed. "
            f"Check {KEY_VARIABLE} or --key-file."
        )
    return plain.decode("utf-8", "surrogatepass")


def sealed_bytes(key: Key, suffix: str, content: bytes) -> bytes:
    """A sealed file's content: lines of ASCII, which git may give either line end."""
    body = base64.encodebytes(_encrypted(key, "file", suffix.encode("utf-8") + b"\n" + content))
    return f"cujspec sealed {FORMAT}\nkey {key.fingerprint}\n".encode("ascii") + body


def open_sealed(path: Path, key: Key) -> tuple[str, bytes]:
    """The suffix and the content of the file that was sealed."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}): check its path") from None
    header = _HEADER.match(content)
    if not header:
        raise InputError(
            f"{path} is not a sealed file, or its first line has changed: "
            "make it with `cujspec seal`, or restore it from a copy"
        )
    if header[1] != b"%d" % FORMAT:
        raise InputError(f"{path} was sealed in format {header[1].decode()}: upgrade cujspec to open it")
    plain = _decrypted(key, "file", content[header.end() :].translate(None, b"\r\n"))
    sealed_with = header[2] and header[2].decode()
    if plain is None and sealed_with and sealed_with != key.fingerprint:
        raise SealError(
            f"wrong key for {path}: it was sealed with the key whose fingerprint is {sealed_with}, "
            f"and this one's is {key.fingerprint}. Check {KEY_VARIABLE} or --key-file."
        )
    if plain is None or sealed_with != key.fingerprint:
        raise SealError(f"{path} has changed since it was sealed: restore it from git or from a copy")
    suffix, _, rows = plain.partition(b"\n")
    return suffix.decode("utf-8"), rows


@lru_cache(maxsize=8)
def _cipher(key: Key, purpose: str) -> "AESSIV":
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    return AESSIV(key._derived(purpose))


def _encrypted(key: Key, purpose: str, plain: bytes) -> bytes:
    # Length would tell "yes" from "no". Sizes go in steps: 256 bytes, or an eighth of a longer text.
    marked = plain + b"\x80"
    step = max(_SHORTEST, 1 << max(0, len(marked).bit_length() - 4))
    return _cipher(key, purpose).encrypt(marked + bytes(-len(marked) % step), None)


def _decrypted(key: Key, purpose: str, encoded: bytes) -> bytes | None:
    from cryptography.exceptions import InvalidTag

    try:
        ciphertext = base64.b64decode(encoded, validate=True)
        # The last character has spare bits, and a change to them must not pass either.
        if base64.b64encode(ciphertext) != encoded:
            return None
        return _cipher(key, purpose).decrypt(ciphertext, None).rstrip(b"\0")[:-1]
    except (InvalidTag, ValueError):
        return None
