"""A process tree on POSIX, held by a supervisor."""

import marshal
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cujspec.processes.isolation import Isolation
from cujspec.processes.warm import Warm, forked

_SUPERVISOR = str(Path(__file__).with_name("supervisor.py"))
_GRACE_SECONDS = 5.0


class PosixTree:
    def __init__(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        memory: int | None,
        isolation: Isolation | None = None,
        warm: Warm | None = None,
    ) -> None:
        confinement: tuple[Any, ...] = ()
        if isolation:
            rules = {os.fsencode(path): access for path, access in isolation.rules().items()}
            confinement = (isolation.method, rules, isolation.links())
        their_orders, orders = os.pipe()
        news, their_news = os.pipe()
        self._orders, self._news = os.fdopen(orders, "wb", 0), os.fdopen(news, "rb", 0)
        self._heard: dict[bytes, int] = {}
        try:
            supervisor = warm and forked(warm, cwd, their_orders, their_news)
            self.process = supervisor or subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR, str(their_orders), str(their_news)],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=(their_orders, their_news),
                start_new_session=True,
            )
        except BaseException:
            self.let_go()
            raise
        finally:
            os.close(their_orders)
            os.close(their_news)
        # marshal takes no subclass of str.
        order = [os.fsencode(each) for each in argv], {os.fsencode(k): os.fsencode(env[k]) for k in env}
        with suppress(BrokenPipeError), open(orders, "wb", closefd=False) as stream:
            stream.write(marshal.dumps((*order, memory, confinement)))

    def wait(self, timeout: float) -> int | None:
        """The exit code, or None if it still runs. Raises OSError if it never started."""
        deadline = time.monotonic() + timeout
        waiting = select.poll()
        waiting.register(self._news, select.POLLIN)
        while b"exit" not in self._heard:
            left = deadline - time.monotonic()
            if not waiting.poll(min(max(left, 0), 3600) * 1000):
                if left <= 0:
                    return None
            elif not self._listen():
                return -signal.SIGKILL  # The program killed its supervisor.
        if errno := self._heard.get(b"unconfined"):
            raise OSError(errno, f"it cannot be isolated ({os.strerror(errno)})")
        if errno := self._heard.get(b"errno"):
            raise OSError(errno, os.strerror(errno))
        return self._heard[b"exit"]

    def _listen(self) -> bool:
        words = self._news.read(4096).split()
        self._heard.update(zip(words[::2], map(int, words[1::2]), strict=True))
        return bool(words)

    def kill(self) -> None:
        """Begin to end the tree. Any thread may call it."""
        with suppress(OSError, ValueError):
            self._orders.write(b"!")

    def close(self) -> None:
        """End the tree, and wait until it is gone."""
        if sys.platform != "linux" and b"exit" not in self._heard:
            self._kill_descendants()  # Only on Linux can the supervisor adopt them.
        self.kill()
        with suppress(OSError):
            self.wait(_GRACE_SECONDS)
        if b"exit" not in self._heard:  # The supervisor was stopped or killed.
            self._kill_descendants()
            with suppress(OSError, KeyError):
                os.killpg(self._heard[b"group"], signal.SIGKILL)
            self.process.kill()
        self.process.wait()
        self.let_go()

    def _kill_descendants(self) -> None:
        import psutil

        with suppress(psutil.Error):
            for descendant in psutil.Process(self.process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()

    def let_go(self) -> None:
        """Close this process's hold on the tree."""
        self._orders.close()
        self._news.close()
