import compileall
from pathlib import Path

import pytest

import cujspec


def pytest_configure(config):
    """Compile cujspec once. Under PYTHONDONTWRITEBYTECODE every child process would do it again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(cujspec.__file__).parent, quiet=2)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_no_key(tmp_path_factory):
    """Keep the developer's cache and holdout key out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUJSPEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("CUJSPEC_KEY", raising=False)
        yield
