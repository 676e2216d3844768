"""The product as users get it: installed outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

pytestmark = [
    pytest.mark.outside,
    pytest.mark.skipif(
        not os.environ.get("CUJSPEC_TEST_INSTALL"), reason="needs a package index: set CUJSPEC_TEST_INSTALL=1"
    ),
]


def run(*command, cwd):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def megabytes_in(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6


def test_a_wheel_and_a_git_url_both_install_and_work(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("cujspec/spec.schema.json") == (ROOT / "schemas/spec.schema.json").read_bytes()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    for index, source in enumerate([wheel, f"git+{ROOT.as_uri()}"]):
        run(scripts / "pip", "install", source, cwd=tmp_path)
        assert megabytes_in(tmp_path / "env") < 130
        run(scripts / "cujspec", "init", index, cwd=tmp_path)
        work = tmp_path / str(index)
        run(scripts / "cujspec", "compile", "starter.cuj.yaml", cwd=work)
        report = run(
            scripts / "cujspec",
            "score",
            "starter.cuj.yaml",
            "outputs.jsonl",
            "-o",
            "run",
            "--format",
            "json",
            cwd=work,
        )
        assert json.loads(report)["floor"]["correct"] == 4
        assert '"correct"' in run(scripts / "python", "build/starter/grader.py", "outputs.jsonl", cwd=work)
        run(scripts / "pip", "uninstall", "-y", "cujspec", cwd=tmp_path)
