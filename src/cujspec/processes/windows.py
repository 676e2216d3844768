"""A process tree on Windows, held by a job object, which dies with its last handle."""

import ctypes
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_JOB_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x200, 0x400, 0x2000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = ctypes.c_void_p
_native = ctypes.WinDLL("ntdll")


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("active_processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("classes", ctypes.c_uint32 * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", ctypes.c_size_t),
        ("job_memory", ctypes.c_size_t),
        ("peaks", ctypes.c_size_t * 2),
    )


class WindowsTree:
    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], memory: int | None) -> None:
        # Suspended, so that it starts nothing before it is in the job.
        self.process = subprocess.Popen(
            _command_line(argv, env),
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        self._job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
        flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION | (_LIMIT_JOB_MEMORY if memory else 0)
        limits = _Limits(flags=flags, job_memory=memory or 0)
        handle = ctypes.c_void_p(int(vars(self.process)["_handle"]))
        if not (
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            and _kernel.AssignProcessToJobObject(self._job, handle)
        ):
            error = ctypes.WinError(ctypes.get_last_error())
            self.process.kill()
            self.close()
            raise error
        _native.NtResumeProcess(handle)

    def wait(self, timeout: float) -> int | None:
        # In short steps, since Ctrl-C cannot break into a wait.
        while True:
            try:
                return self.process.wait(min(timeout, 0.25))
            except subprocess.TimeoutExpired:
                timeout -= 0.25
                if timeout <= 0:
                    return None

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self.let_go()

    def let_go(self) -> None:
        job, self._job = self._job, ctypes.c_void_p()
        _kernel.CloseHandle(job)


def _command_line(argv: Sequence[str], env: Mapping[str, str]) -> str:
    if not argv[0].lower().endswith((".cmd", ".bat")):
        return subprocess.list2cmdline(argv)
    # cmd.exe reads a wrapper's arguments, and has no quoting that keeps these as they are.
    if any(re.search(r'["\r\n]|%.*%', each) for each in argv):
        raise ValueError("a .cmd file cannot be given an argument with a quote, a line break or %NAME%")
    words = (each if re.fullmatch(r"[\w./:\\@+-]+", each) else f'"{each}"' for each in argv)
    return f'"{env.get("COMSPEC", "cmd.exe")}" /d /s /c "{" ".join(words)}"'
