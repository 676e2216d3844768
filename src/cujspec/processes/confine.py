"""The system calls that confine a process on Linux, just before it becomes the program.

The supervisor imports this for every isolated program, so it imports only what is quick to load.
"""

# ruff: noqa: PTH103, PTH109, PTH112, PTH116, PTH118, PTH120, PTH123, PTH208, PTH211
import ctypes
import os
import resource
import stat

HIDDEN, READ, WRITE = 0, 1, 2
# The access to each real path and all beneath it, outermost first. The first is that of "/".
Rules = dict[bytes, int]

_libc = ctypes.CDLL(None, use_errno=True)
# These calls are recent enough to have the same numbers on every common processor.
_OPEN_TREE, _MOVE_MOUNT, _MOUNT_SETATTR = 428, 429, 442
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_HERE, _EMPTY_PATH, _RECURSIVE, _CLONE, _FROM_DESCRIPTOR = -100, 0x1000, 0x8000, 1, 4
_ALL_FOLLOW_THE_HOST = 0x4000 | 0x80000  # MS_REC | MS_SLAVE
_READ_ONLY, _NO_DEVICES = 1, 4

_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE

_NO_NEW_PRIVILEGES = 38
# What would let root past either method: DAC_READ_SEARCH, SYS_MODULE, SYS_RAWIO, SYS_PTRACE, SYS_ADMIN,
# SYS_BOOT, MKNOD, PERFMON, BPF and CHECKPOINT_RESTORE.
_WAYS_ROUND = sum(1 << each for each in (2, 16, 17, 19, 21, 22, 27, 38, 39, 40))
EVERY_CAPABILITY = (
    1 << 64
) - 1  # A new user namespace gives them all, and `execve` leaves them only to root.


def confine(method: str, rules: Rules, links: dict[str, str]) -> None:
    """Raises OSError if the system does not allow the method."""
    if _libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))):
        _checked(-1)
    if method == "namespaces":
        _enter_namespaces()
        _mount_over(rules, links)
    else:
        _landlock(rules)
    drop_capabilities(_WAYS_ROUND)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _call(number: int, *arguments: object) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments))
    return _checked(_libc.syscall(*words))


def _struct(*members: int) -> object:
    return (ctypes.c_uint64 * len(members))(*members)


def _above(path: bytes) -> list[bytes]:
    """The folders that hold a path, innermost first."""
    found = []
    while path != b"/":
        path = os.path.dirname(path)
        found.append(path)
    return found


def drop_capabilities(dropped: int) -> None:
    header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    _checked(_libc.capget(header, sets))
    for index in range(6):  # The low words of the three sets, then the high ones.
        sets[index] &= ~(dropped >> 32 * (index // 3))
    _checked(_libc.capset(header, sets))


def _enter_namespaces() -> None:
    """From a user namespace of its own, a process cannot look into any that is outside it."""
    user, group, me = os.geteuid(), os.getegid(), os.getpid()
    helper = 0
    if user == 0:
        # Root must go on seeing other users' files, and only a process outside may map their ids.
        entered, has_entered = os.pipe()
        if (helper := os.fork()) == 0:
            os.close(has_entered)
            _map_every_id(me, entered)
    _checked(_libc.unshare(_NEW_USERS | _NEW_MOUNTS))
    if helper:
        os.close(has_entered)
        if os.waitpid(helper, 0)[1] == 0:
            return
    _tell(me, "setgroups", b"deny")
    _tell(me, "gid_map", b"%d %d 1" % (group, group))
    _tell(me, "uid_map", b"%d %d 1" % (user, user))


def _map_every_id(process: int, entered: int) -> None:
    status = 1
    try:
        os.read(entered, 1)
        for name in ("gid_map", "uid_map"):
            with open(f"/proc/self/{name}", "rb") as own:
                ranges = [b"%s %s %s\n" % (first, first, size) for first, _, size in map(bytes.split, own)]
            _tell(process, name, b"".join(ranges))
        status = 0
    finally:
        os._exit(status)


def _tell(process: int, name: str, text: bytes) -> None:
    with open(f"/proc/{process}/{name}", "wb", 0) as file:
        file.write(text)


def _mount_over(rules: Rules, links: dict[str, str]) -> None:
    folder, descriptors = os.getcwdb(), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors[1], descriptors[1]))
    _checked(_libc.mount(None, b"/", None, ctypes.c_ulong(_ALL_FOLLOW_THE_HOST), None))
    inner = [path for path in rules if path != b"/"]
    folders = {path for path in inner if os.path.isdir(path)}
    covered = [path for path in inner if rules[path] == HIDDEN and path in folders]
    # Taken now, while nothing covers them.
    trees = {path: _copy_of(path) for path in inner if rules[path] != HIDDEN}
    if rules[b"/"] == READ:
        _restrict(_HERE, b"/", _READ_ONLY, _RECURSIVE)
        if os.path.isdir(b"/dev/shm"):
            _empty_folder_at(b"/dev/shm")
    elif covered:
        _pin({each for path in inner for each in _above(path)} - {b"/"}, covered[0])
    for path in inner:
        if not os.path.lexists(path):  # It lies in a folder that is now covered.
            os.makedirs(path if path in folders else os.path.dirname(path), exist_ok=True)
            if path not in folders:
                os.mknod(path)
        if path in trees:
            _attach(trees[path], path, _READ_ONLY * (rules[path] == READ))
        elif path in folders:
            _empty_folder_at(path)
        else:  # A device where none is allowed: not even root can open it, so it never passes for empty.
            _attach(_copy_of(b"/dev/null"), path, _READ_ONLY | _NO_DEVICES)
    for link, target in links.items():
        if not os.path.lexists(link):
            os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(target, link)
    for path in covered:
        _restrict(_HERE, path, _READ_ONLY, 0)
    resource.setrlimit(resource.RLIMIT_NOFILE, descriptors)
    os.chdir(folder)


def _pin(folders: set[bytes], out_of_sight: bytes) -> None:
    """Keep folders from being renamed, which would carry their files away from the next program's rules.

    A mount point cannot be renamed. They become that in a second view of the tree, since a mount in
    the real one would make it an error to move files across it.
    """
    _attach(_copy_of(b"/"), out_of_sight, 0)
    for folder in sorted(folders, reverse=True):
        _empty_folder_at(out_of_sight + folder)
    _empty_folder_at(out_of_sight)


def _copy_of(path: bytes) -> int:
    return _call(_OPEN_TREE, _HERE, path, _CLONE | _RECURSIVE | os.O_CLOEXEC)


def _attach(tree: int, path: bytes, limits: int) -> None:
    if limits:
        _restrict(tree, b"", limits, _EMPTY_PATH | _RECURSIVE)
    _call(_MOVE_MOUNT, tree, b"", _HERE, path, _FROM_DESCRIPTOR)
    os.close(tree)


def _restrict(start: int, path: bytes, limits: int, flags: int) -> None:
    _call(_MOUNT_SETATTR, start, path, flags, _struct(limits, 0, 0, 0), 32)


def _empty_folder_at(path: bytes) -> None:
    _checked(_libc.mount(b"cujspec", path, b"tmpfs", ctypes.c_ulong(0), None))


def _landlock(rules: Rules) -> None:
    """Landlock can only allow, so a path is hidden by allowing all that stands beside it and its folders."""
    version = _call(_CREATE_RULESET, 0, 0, 1)
    # The first version cannot let a file move between folders, and refuses this set.
    every = _TRUNCATE - 1 | _TRUNCATE * (version >= 3)
    rights = {HIDDEN: 0, READ: _EXECUTE | _READ_FILE | _LIST, WRITE: every}
    ruleset = _call(_CREATE_RULESET, _struct(every), 8, 0)
    least: Rules = {}  # Of each folder that holds a rule, the least access within it.
    for path, access in rules.items():
        for folder in _above(path):
            least[folder] = min(access, least.get(folder, WRITE))
    # A right belongs to a file and not to its name, so a second name must not earn it.
    secret = {(found.st_dev, found.st_ino) for path in rules if not rules[path] for found in [os.stat(path)]}

    def allow(path: bytes, granted: int) -> None:
        try:
            opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            return
        found = os.fstat(opened)
        if not stat.S_ISDIR(found.st_mode):
            granted &= _OF_FILES
        if not stat.S_ISLNK(found.st_mode) and (found.st_dev, found.st_ino) not in secret:
            _libc.syscall(_ADD_RULE, ruleset, 1, _struct(granted, opened), 0)  # Failing only allows less.
        os.close(opened)

    def spread(path: bytes, access: int) -> None:
        if least.get(path, WRITE) >= access:
            allow(path, rights[access])
            return
        allow(path, rights[least[path]] | _LIST)
        for entry in _entries(path):
            if entry not in rules:
                spread(entry, access)

    for path, access in rules.items():
        if access != HIDDEN:
            spread(path, access)
    for entry in _entries(b"/dev"):  # Terminals, graphics cards, /dev/null and shared memory.
        shared = entry in (b"/dev/pts", b"/dev/shm", b"/dev/dri") or not os.path.isdir(entry)
        if shared and entry not in least:
            allow(entry, every)
    _call(_RESTRICT_SELF, ruleset, 0)


def _entries(folder: bytes) -> list[bytes]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []
