"""The script that a worker process runs: it answers pickled calls, one at a time."""

import os
import pickle
import sys
from importlib import import_module
from typing import Any


def main() -> None:
    # The protocol moves to private descriptors, out of the reach of `print` and `input`.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    while header := requests.read(8):
        request = requests.read(int.from_bytes(header, "big"))
        try:
            reply = pickle.dumps(("returned", _answer(*pickle.loads(request))))
        except BaseException as error:
            reply = pickle.dumps(("raised", (type(error).__name__, _message(error))))
        replies.write(len(reply).to_bytes(8, "big") + reply)
        replies.flush()
    os._exit(0)


def _answer(verb: str, first: Any, second: Any) -> Any:
    """A request is ("call", "module:function", arguments) or ("import", the caller's sys.path, module)."""
    if verb == "call":
        module, _, name = first.partition(":")
        return getattr(sys.modules[module], name)(*second)
    sys.path += [entry for entry in first if entry not in sys.path]
    import_module(second)
    return None


def _message(error: BaseException) -> str:
    try:
        return str(error)[:10_000]
    except Exception:
        return ""


if __name__ == "__main__":
    main()
