"""Reading a child's stream to its end while keeping only so much of it."""

import threading
from contextlib import suppress
from typing import IO

from cujspec.processes.forks import PIPE_READER

# After its tree is dead, only a process that escaped can hold a pipe open.
_LINGER_SECONDS = 5.0


class Capture:
    """Keeps the start and the end of a stream: a program says what went wrong last."""

    def __init__(self, pipe: IO[bytes], most: int) -> None:
        self._kept, self._most = bytearray(), most
        self.truncated = False
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True, name=PIPE_READER)
        self._reader.start()

    def _read(self, pipe: IO[bytes]) -> None:
        with suppress(OSError, ValueError), pipe:
            while chunk := pipe.read(1 << 16):
                self._kept += chunk
                if len(self._kept) > 2 * self._most:
                    self._trim()
        self._trim()

    def _trim(self) -> None:
        if (extra := len(self._kept) - self._most) > 0:
            del self._kept[self._most // 2 : self._most // 2 + extra]
            self.truncated = True

    def text(self) -> str:
        self._reader.join(_LINGER_SECONDS)
        return bytes(self._kept).decode("utf-8", "replace").replace("\r\n", "\n")
