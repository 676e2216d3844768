"""The package of docs/extending.md, installed into a folder of its own."""

import json
import os
import re
import subprocess
import sys

import pytest
from support import ROOT

import cujspec
from cujspec.graders import registry
from cujspec.lock import engine
from cujspec.proof.cache import TaskKeys
from cujspec.spec.schema import spec_schema

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
FILES = {name: text for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", PAGE, re.DOTALL)}
MODULE = FILES["cujspec_version.py"]
SPEC = """\
cujspec: 1
name: releases
plan: {baseline: 0.5}
tasks:
  - {id: a, prompt: Which release fixed it, expected: 2.4.1, grader: {type: version}}
  - {id: b, prompt: Which release broke it, expected: 1.9.0, grader: version}
"""
OUTPUTS = [
    {"id": "a", "output": "Not 2.3.0.\nThe answer is v2.4.1."},
    {"id": "b", "output": "It is 1.9.0 or 1.8.0"},
]


def forget_packages():
    for cached in (registry.plugins, registry.grader_class, engine._installed):
        cached.cache_clear()
    sys.modules.pop("cujspec_version", None)


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "releases.cuj.yaml"
    path.write_text(SPEC)
    (tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, OUTPUTS)))
    return path


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Lay out what an installer would, which is quicker than running one."""

    def install(package="cujspec-version", version="1.0", name="version", module=MODULE):
        site = tmp_path_factory.mktemp("site")
        info = site / f"{package.replace('-', '_')}-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(f"[cujspec.graders]\n{name} = cujspec_version:VersionFormat\n")
        (site / "cujspec_version.py").write_text(module)
        monkeypatch.syspath_prepend(site)
        forget_packages()
        return site

    yield install
    forget_packages()


def test_an_added_type_is_in_the_schema_the_lock_the_diff_and_a_build(install, spec, tmp_path):
    install()
    assert "Compare only the first two numbers." in json.dumps(spec_schema())
    cujspec.compile_spec(spec, tmp_path / "build")
    assert cujspec.open_build(tmp_path / "build").grade("a", "It was v2.4.1").status == "correct"
    cujspec.lock_spec(spec)
    assert "engine-changed" not in json.dumps(cujspec.verify(spec).as_data())
    install(version="1.1")
    assert "cujspec-version 1.0 → 1.1" in str(cujspec.verify(spec).as_data())
    spec.write_text(SPEC.replace("type: version", "type: version, ignore_patch: true"))
    changes = cujspec.verify(spec).changes
    assert [(each.effect, each.key) for each in changes] == [("weakens", "grader.ignore_patch")]


def test_a_proof_of_another_release_is_not_recalled(install, spec):
    def key():
        task = cujspec.load(spec).tasks["a"]
        return TaskKeys().of(task.grader, task)

    install()
    before = key()
    assert key() == before
    install(version="1.1")
    assert key() != before


def test_verify_notices_that_another_package_gives_the_type(install, spec):
    first = install()
    cujspec.lock_spec(spec)
    sys.path.remove(str(first))
    install(package="other")
    assert "type version cujspec-version → other" in str(cujspec.verify(spec).as_data())


@pytest.mark.parametrize(
    ("old", "new", "code", "said"),
    [
        ("return got == want", "return True", "wrong-accepted", "the next minor release"),
        ("v?", "", "right-rejected", "with a v"),
        ("import re", "import not_installed", "broken-plugin", "No module named 'not_installed'"),
        ('type = "version"', "", "broken-plugin", 'type = "version"'),
        ("@dataclass(frozen=True, kw_only=True)", "", "broken-plugin", "@dataclass"),
        ("def near_misses", "def misses", "broken-plugin", "must define near_misses"),
        ("looser=(False, True)", 'looser="up"', "broken-plugin", "`looser` cannot be 'up'"),
        ("= want\n        yield", "= None\n        yield", "broken-plugin", "TypeError"),
        ("map(int,", "map(len, 1,", "broken-plugin", "TypeError"),
    ],
)
def test_a_faulty_package_gets_a_diagnostic(install, spec, old, new, code, said):
    install(module=MODULE.replace(old, new))
    found = cujspec.check(spec).diagnostics
    assert any(each.code == code and said in each.message for each in found), found


def test_a_name_that_is_claimed_twice_or_not_at_all(install, spec):
    assert "install that package" in cujspec.check(spec).diagnostics[0].mend
    install()
    install(package="rival")
    clash = cujspec.check(spec).diagnostics[0]
    assert (clash.code, clash.line) == ("type-clash", 5)
    assert "`cujspec-version` and `rival`" in clash.message
    install(package="usurper", name="number")
    with pytest.raises(cujspec.SpecError, match="built in, and is also added by `usurper`"):
        cujspec.grader("number")
    assert cujspec.grader("boolean").grade("Yes", expected="yes").status == "correct"


@pytest.mark.outside
def test_a_package_that_pip_installed_proves_locks_scores_and_resumes(spec, tmp_path):
    pytest.importorskip("pip")
    pytest.importorskip("hatchling")
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    (source / "pyproject.toml").write_text(FILES["pyproject.toml"] + backend)
    (source / "cujspec_version.py").write_text(MODULE)

    def run(*words):
        env = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, "-m", *words], cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, source)
    run("cujspec", "lock", spec)
    assert re.search(r'cujspec-version"?: ?"1.0"', next(tmp_path.glob("*.lock")).read_text("utf-8"))
    run("cujspec", "score", spec, "outputs.jsonl", "-o", "run", "-j", "2")
    run("cujspec", "resume", "run")
    assert json.loads(run("cujspec", "report", "run", "--format", "json"))["floor"]["accuracy"] == 0.5
