import os
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from cujspec.processes.forks import Errand, can_fork, shared_out


@pytest.fixture(autouse=True)
def _forks_and_leaves_no_process():
    if not can_fork():
        pytest.skip("this process cannot fork")
    before = psutil.Process().children()
    yield
    assert set(psutil.Process().children()) <= set(before)


def slowly(item):
    time.sleep(0.005)
    return item * item, os.getpid()


def processes_of():
    results = dict(shared_out(slowly, range(60), 2, ""))
    assert {item: square for item, (square, _) in results.items()} == {n: n * n for n in range(60)}
    return {pid for _, pid in results.values()}


def test_an_errand_gives_its_result_or_none():
    for work, result in ((lambda _: "x" * 200_000, "x" * 200_000), (lambda _: 1 / 0, None)):
        with closing(Errand(work)) as errand:
            assert errand.result() == result


def test_an_errand_leaves_a_core_to_its_parent_until_that_waits():
    with closing(Errand(lambda _: processes_of())) as errand:
        while errand.is_running():
            time.sleep(0.01)
        assert len(errand.result()) == 1
    with closing(Errand(lambda _: processes_of())) as errand:
        assert len(errand.result()) == 2


def test_an_errand_that_is_not_wanted_may_tidy_up(tmp_path):
    def work(is_unwanted):
        while not is_unwanted():
            time.sleep(0.01)
        (tmp_path / "tidied").touch()

    Errand(work).close()
    assert (tmp_path / "tidied").exists()


def test_an_errand_that_is_waited_for_is_still_wanted():
    with closing(Errand(lambda is_unwanted: time.sleep(0.1) or [is_unwanted()])) as errand:
        assert errand.result() == [False]


def test_an_errand_ends_when_its_parent_is_killed():
    script = """if True:
        import os, time
        from cujspec.processes.forks import Errand

        def work(is_unwanted):
            while not is_unwanted():
                time.sleep(0.01)

        errand = Errand(work)
        os.kill(os.getpid(), 9)
    """
    # The copy holds the pipe too, so this returns only once it has gone.
    assert subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60).returncode == -9
