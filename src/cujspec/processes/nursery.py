"""A script that loads another Python script's imports once, and forks a supervisor for each run of it.

The other script has `warm_up()` and `main()`. This process reads no order and runs no submission,
so every run starts from the same memory, and leaves nothing in it.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

_IDLE_SECONDS = 30


def serve(path: str) -> None:
    script = ModuleType("script")
    script.__file__ = path
    SourceFileLoader(script.__name__, path).exec_module(script)
    script.warm_up()
    modules, search_path = set(sys.modules), list(sys.path)
    sys.path.append(os.path.dirname(__file__))  # noqa: PTH120
    socket, select, supervisor, confine = map(__import__, ("socket", "select", "supervisor", "confine"))

    def run(argv: list[bytes], env: dict[bytes, bytes], is_confined: bool) -> None:
        """What `execve` of Python would do, in a process that is Python already."""
        # A Python built without close_range(2), as conda's is, tries every number in the range.
        os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)  # noqa: PTH208
        if is_confined and os.geteuid():
            confine.drop_capabilities(confine.EVERY_CAPABILITY)
        for name in set(sys.modules) - modules:  # The script's own files may have these names.
            del sys.modules[name]
        os.environb.clear()
        os.environb.update(env)
        sys.path[:] = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), *search_path]
        sys.path_importer_cache.clear()
        sys.argv = list(map(os.fsdecode, argv[argv.index(os.fsencode(path)) :]))
        try:
            script.main()
        except SystemExit as stop:
            print(stop.code, file=sys.stderr, flush=True)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(1)

    requests = socket.socket(fileno=os.dup(0))
    while select.select([requests], [], [], _IDLE_SECONDS)[0]:
        folder, pipes, _, _ = socket.recv_fds(requests, 1 << 16, 5)
        if not folder:
            break
        if os.fork() == 0:
            try:
                os.setsid()
                os.chdir(folder)
                for standard, pipe in enumerate(pipes[:3]):
                    os.dup2(pipe, standard)
                    os.close(pipe)
                requests.send(b"%d" % os.getpid())
                requests.close()
                supervisor.main(*pipes[3:], run)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        _reap()
    _reap()


def _reap() -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return


if __name__ == "__main__":
    serve(sys.argv[1])
    os._exit(0)
