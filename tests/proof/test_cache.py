"""A proof that draws on the cache, or on other cores, is the proof that one core makes afresh."""

import json
import os
import random
import threading
import time
from contextlib import closing

import pytest
from support import write, write_rows

import cujspec
from cujspec.api.seal import seal
from cujspec.cache import cache_folder
from cujspec.processes import forks
from cujspec.proof import cache as cache_module
from cujspec.proof import outline
from cujspec.proof.cache import ProofCache, prune
from cujspec.proof.prove import Cancelled, prove
from cujspec.proof.trials import Bench
from cujspec.sealing import Key
from cujspec.spec.load import resolve

GRADERS = (
    "number",
    "exact",
    {"type": "number", "tolerance": {"abs": 5}},
    {"type": "text", "match": "contains"},
    {"type": "text", "score": "f1"},
    {"type": "text", "normalize": [{"remove": "[0-9]"}]},
    {"type": "regex", "pattern": "4"},
    {"type": "schema", "schema": {"file": "shape.json"}},
    {"type": "all", "of": ["number", {"type": "regex", "pattern": "."}]},
    "json",
)
EDITS = {
    "expected": (4, "4", 4.5, 40, "four legs", "a1", {"a": 1, "b": 2}, {"b": 2, "a": 1}, None),
    "grader": GRADERS,
    "prompt": ("", "How many?", "The answer is 4", "Is it 40?"),
    "aliases": ([], [5], ["paws"]),
    "fixtures": ({}, {"good": ["4"]}, {"bad": ["4"]}, {"good": ["4"], "bad": ["x"]}),
    "waive": ({}, {"hedge": "meant"}, {"constant": "meant"}, {"data": "meant"}),
    "lane": ("a", "b"),
    "should_decline": (False, False, True),
}


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUJSPEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def tried(monkeypatch):
    """The ids of the tasks on which a probe of their own has been run."""
    ids, run = set(), Bench.run

    def watched(bench, probe, **how):
        if probe.kind != "constant":
            ids.add(bench.task.id)
        return run(bench, probe, **how)

    monkeypatch.setattr(Bench, "run", watched)
    return ids


def spec_of(folder, tasks, **more):
    return write(folder / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": tasks, **more}))


def sums(size):
    return [
        {"id": f"t{n}", "prompt": f"{n} + 1?", "expected": n + 1, "grader": "number"} for n in range(size)
    ]


def edit(chance, folder, tasks, gate):
    what = chance.choice([*EDITS, "expected", "grader", "add", "remove", "move", "gate", "file"])
    if what in EDITS:
        chance.choice(tasks)[what] = chance.choice(EDITS[what])
    elif what == "add":
        tasks.append(chance.choice(tasks) | {"id": f"n{chance.random()}"})
    elif what == "remove" and len(tasks) > 2:
        tasks.pop(chance.randrange(len(tasks)))
    elif what == "move":
        chance.shuffle(tasks)
    elif what == "gate":
        gate.update(min=chance.choice((0.1, 0.3, 0.9)), metric=chance.choice(("accuracy", "score")))
    else:
        write(folder / "shape.json", json.dumps({"type": chance.choice(("number", "string", "object"))}))


@pytest.mark.parametrize("seed", range(4))
def test_a_cached_proof_equals_a_fresh_one_after_any_edit(tmp_path, seed):
    chance, memory, codes = random.Random(seed), ProofCache(), set()
    write(tmp_path / "shape.json", '{"type": "number"}')
    tasks = [{"id": f"t{n}", "expected": 4, "grader": chance.choice(GRADERS)} for n in range(5)]
    gate = {"name": "ship", "min": 0.3}
    for _ in range(25):
        edit(chance, tmp_path, tasks, gate)
        suite, keep = resolve(spec_of(tmp_path, tasks, gates=[gate])).suite, chance.random() < 0.3
        fresh = prove(suite, keep=keep, cache=ProofCache())
        assert prove(suite, keep=keep) == fresh
        assert prove(suite, keep=keep, cache=memory) == fresh
        codes |= {each.code for each in fresh.diagnostics}
    assert {"wrong-accepted"} < codes


def test_editing_one_task_proves_that_task_alone(tmp_path, tried):
    tasks = sums(6)
    before = cujspec.check(spec_of(tmp_path, tasks), jobs=1)
    assert len(tried) == 6
    tried.clear()
    tasks[3]["expected"] = 40
    after = cujspec.check(spec_of(tmp_path, [tasks[-1], *tasks[:-1]]), jobs=1)
    assert (tried, after.ok) == ({"t3"}, True)
    assert after.proof.probes >= before.proof.probes


def test_a_function_is_proven_again_when_its_file_changes(tmp_path):
    task = {"id": "a", "grader": {"type": "python", "call": "g.py:g"}, "fixtures": {"good": "y", "bad": "n"}}
    spec = spec_of(tmp_path, [task])
    write(tmp_path / "g.py", "def g(output, task): return output == 'y'")
    assert cujspec.check(spec).proof == cujspec.check(spec).proof
    assert cujspec.check(spec, run_code=False).proof.unproven == 1
    write(tmp_path / "g.py", "def g(output, task): return output != 'x'")
    assert not cujspec.check(spec).ok


def test_another_engine_recalls_nothing(tmp_path, tried, monkeypatch):
    spec = spec_of(tmp_path, sums(2))
    cujspec.check(spec, jobs=1)
    tried.clear()
    monkeypatch.setattr(cache_module, "engine", lambda: b"another")
    cujspec.check(spec, jobs=1)
    assert tried == {"t0", "t1"}


def test_the_engine_is_its_files_and_the_installed_releases(tmp_path, monkeypatch):
    def engine():
        cache_module._source_digest.cache_clear()
        return cache_module.engine.__wrapped__()

    with monkeypatch.context() as patch:
        patch.setattr(cujspec, "__path__", [str(tmp_path / "source")])
        patch.syspath_prepend(tmp_path)
        write(tmp_path / "source/languages/en.toml", "not = ['not']")
        first = engine()
        assert engine() == first
        write(tmp_path / "source/languages/en.toml", "not = ['nor']")
        second = engine()
        (tmp_path / "babel-99.dist-info").mkdir()
        assert len({first, second, engine()}) == 3
    cache_module._source_digest.cache_clear()


def test_a_damaged_cache_is_only_a_miss(tmp_path, tried):
    spec, chance = spec_of(tmp_path, sums(2)), random.Random(0)
    fresh = cujspec.check(spec, jobs=1).proof
    (file,) = cache_folder("proofs").iterdir()
    whole = file.read_bytes()
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in chance.sample(range(len(whole)), 9)
    ]
    for damaged in (b"", whole[:-1], whole[:16], *flipped):
        file.write_bytes(damaged)
        tried.clear()
        assert (cujspec.check(spec, jobs=1).proof, tried) == (fresh, {"t0", "t1"})
    file.unlink()
    file.mkdir()
    assert cujspec.check(spec, jobs=1).proof == fresh


def test_proofs_at_once_agree(tmp_path):
    spec, proofs = spec_of(tmp_path, sums(8)), []
    threads = [threading.Thread(target=lambda: proofs.append(cujspec.check(spec).proof)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert proofs == [cujspec.check(spec).proof] * 4
    assert len(list(cache_folder("proofs").iterdir())) == 1


def test_nothing_of_a_sealed_task_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", Key.generate().reveal())
    seal(write_rows(tmp_path / "a.jsonl", [{"prompt": f"{n}?", "expected": n} for n in (70707, 80808)]))
    spec = spec_of(tmp_path, [{"from": "a.sealed", "grader": "number"}], gates=[{"name": "g", "min": 0.9}])
    assert cujspec.check(spec).proof.probes > 20
    assert not cache_folder("proofs").exists()


def test_the_cache_stays_bounded(tmp_path):
    cache = ProofCache(tmp_path / "table")
    for proof in range(5):
        for task in range(600):
            cache.put(f"{proof} {task}".encode(), True)
        cache.save(drop_unused=True)
    kept = ProofCache(tmp_path / "table")
    assert [bool(kept.get(f"{proof} 0".encode())) for proof in range(5)] == [False, False, True, True, True]
    for age in range(6):
        os.utime(write(tmp_path / "many" / str(age), "four"), (100 - age, 100 - age))
    prune(tmp_path / "many", 4)
    assert sorted(each.name for each in (tmp_path / "many").iterdir()) == ["0", "1", "2", "3"]
    prune(tmp_path / "many", 4, 9)
    assert sorted(each.name for each in (tmp_path / "many").iterdir()) == ["0", "1"]


def test_a_cancelled_proof_keeps_what_it_did(tmp_path, tried):
    suite, cache = resolve(spec_of(tmp_path, sums(6))).suite, ProofCache()
    with pytest.raises(Cancelled):
        prove(suite, jobs=1, cache=cache, cancelled=lambda: len(tried) == 4)
    tried.clear()
    assert prove(suite, jobs=1, cache=cache).diagnostics == []
    assert tried == {"t4", "t5"}


def test_tasks_proven_in_groups_have_the_proof_that_each_has_alone(tmp_path, monkeypatch):
    answers = (4, 4, 1234.5, "no number", -3, "4 kg", 40)  # With a twin, and one that cannot be graded.
    graders = ("number", "exact", {"type": "text", "match": "contains"})
    tasks = [
        {"id": f"t{n}", "prompt": "Is it 40?", "expected": answers[n % 7], "grader": graders[n // 7]}
        for n in range(21)
    ]
    suite = resolve(spec_of(tmp_path, tasks)).suite
    alone = prove(suite, jobs=1, cache=ProofCache())
    monkeypatch.setattr(outline, "_FEWEST_GROUPS", 4)
    assert alone.diagnostics
    assert prove(suite, jobs=1, cache=ProofCache()) == alone


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
class TestOtherCores:
    @pytest.fixture(autouse=True)
    def _eager(self, monkeypatch):
        monkeypatch.setattr(forks, "WORTH_A_FORK_SECONDS", 1e-9)
        monkeypatch.setattr(forks, "can_fork", lambda: True)

    def test_give_the_same_proof(self, tmp_path):
        write(tmp_path / "shape.json", '{"type": "number"}')
        tasks = [{"id": f"t{n}", "expected": n % 7, "grader": each} for n, each in enumerate(GRADERS * 2)]
        suite = resolve(spec_of(tmp_path, tasks, gates=[{"name": "g", "min": 0.1}])).suite
        assert prove(suite, jobs=3, cache=ProofCache()) == prove(suite, jobs=1, cache=ProofCache())

    @pytest.mark.parametrize("jobs", [1, 3])
    def test_are_as_many_as_jobs(self, jobs, tmp_path):
        def work(item):
            """The first two are done before any fork. Later ones wait until every process has taken one."""
            (tmp_path / str(os.getpid())).touch()
            deadline = time.monotonic() + 60
            while item > 1 and len(list(tmp_path.iterdir())) < jobs and time.monotonic() < deadline:
                time.sleep(0.01)
            return os.getpid()

        workers = dict(forks.shared_out(work, range(20), jobs, ""))
        assert (sorted(workers), len(set(workers.values()))) == (list(range(20)), jobs)

    def test_that_die_lose_nothing(self):
        parent = os.getpid()
        doubled = forks.shared_out(lambda n: 2 * n if os.getpid() == parent else os._exit(1), range(9), 2, "")
        assert dict(doubled) == {n: 2 * n for n in range(9)}

    def test_end_with_the_work(self, tmp_path):
        parent = os.getpid()
        reading, writing = os.pipe()

        def work(_):
            if os.getpid() != parent:
                threading.Event().wait()

        with closing(forks.shared_out(work, range(9), 2, "")) as results:
            for _ in range(3):
                next(results)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            assert pipe.read() == b""  # It would wait for as long as a copy held the other end.
