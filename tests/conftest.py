import compileall
import gc
import signal
from pathlib import Path

import pytest

import cujspec


def pytest_configure(config):
    gc.set_threshold(50_000, 10, 100)  # As the command sets it, so that no test depends on which ran first.
    # A shell's background job ignores Ctrl-C, and so would the children that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, every child process would compile the package again.
        compileall.compile_dir(Path(cujspec.__file__).parent, quiet=2)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_no_key(tmp_path_factory):
    """Keep the developer's cache and holdout key out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUJSPEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("CUJSPEC_KEY", raising=False)
        yield
