"""A script that stands between cujspec and one program on POSIX, and outlives neither.

It adopts the program's orphans, so that none escapes by starting a session of its own. It kills them
all when the program ends, or when its orders pipe stirs, as it does however cujspec dies. It starts
once for every program, so it imports only what is quick to load.
"""

import _thread
import io
import marshal
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Run = Callable[[list[bytes], dict[bytes, bytes], bool], None]

_SIGKILL, _SIGPIPE, _SIGXFSZ = 9, 13, 25
_PR_SET_CHILD_SUBREAPER, _ENOSYS = 36, 38


def main(orders: int, news: int, run: "Run | None" = None) -> None:
    """A nursery gives `run`, which takes the place of `execve`."""
    os.set_inheritable(orders, False)
    os.set_inheritable(news, False)
    # One reader throughout: an early order to stop may already lie in its buffer.
    stream = open(orders, "rb")  # noqa: SIM115
    argv, env, memory, confinement = marshal.load(stream)
    if sys.platform == "linux":
        _adopt_orphans()
    child = os.fork()
    if child == 0:
        _become(argv, env, memory, confinement, news, run)
    for standard in (0, 1, 2):
        os.close(standard)
    _thread.start_new_thread(_kill_when_told, (stream, child))
    while (ended := os.wait())[0] != child:
        pass
    _kill(-child)
    _kill_orphans()
    os.write(news, b"exit %d\n" % os.waitstatus_to_exitcode(ended[1]))
    os._exit(0)


def _adopt_orphans() -> None:
    try:
        import ctypes
    except ImportError:  # Some builds of Python lack it. The process group is still killed.
        return
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _become(
    argv: list[bytes],
    env: dict[bytes, bytes],
    memory: int | None,
    confinement: tuple[object, ...],
    news: int,
    run: "Run | None",
) -> None:
    try:
        os.setpgid(0, 0)
        os.write(news, b"group %d\n" % os.getpid())
        if confinement:
            _confine(confinement, news)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Not RLIMIT_AS: Node, Go and Java reserve far more addresses than they use.
        held = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if memory and sys.platform == "linux" and (held == resource.RLIM_INFINITY or memory < held):
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        if run:
            run(argv, env, bool(confinement))
        signals = __import__("_signal")
        for ignored_by_python in (_SIGPIPE, _SIGXFSZ):
            signals.signal(ignored_by_python, signals.SIG_DFL)
        os.execve(argv[0], argv, env)
    except OSError as error:
        os.write(news, b"errno %d\n" % (error.errno or 0))
    finally:
        os._exit(127)


def _confine(confinement: tuple[object, ...], news: int) -> None:
    try:
        sys.path.append(os.path.dirname(__file__))  # noqa: PTH120
        __import__("confine").confine(*confinement)
    except Exception as error:
        os.write(news, b"unconfined %d\n" % (getattr(error, "errno", None) or _ENOSYS))
        os._exit(127)


def _kill_when_told(orders: io.BufferedReader, child: int) -> None:
    orders.read(1)
    _kill(child)


def _kill(pid: int) -> bool:
    try:
        os.kill(pid, _SIGKILL)
    except OSError:
        return False
    return True


def _kill_orphans() -> None:
    """Each one killed hands its own children to this process, so go on until none is left."""
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                killed = [pid for pid in _children() if _kill(pid)]
                if not killed:
                    return
                for pid in killed:
                    os.waitpid(pid, 0)
    except OSError:
        return


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            found.append(int(name))
    return found


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
