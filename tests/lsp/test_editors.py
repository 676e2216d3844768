"""Real editors, each with the set-up that the docs give, show a failed probe in text that is not saved."""

import json
import os
import re
import select
import shutil
import subprocess
import sysconfig
import time

import pytest
from support import ROOT, write

pytestmark = pytest.mark.outside
SPEC = """\
cujspec: 1
tasks:
  - {id: total, prompt: "😀 What is the total?", expected: 27, grader: number, fixtures: {good: [It is 27.]}}
"""
NEOVIM_SCRIPT = """
vim.cmd("%s/It is 27/It is 28/")
vim.wait(60000, function() return #vim.diagnostic.get(0, { severity = "ERROR" }) > 0 end)
local shown = vim.tbl_map(function(each)
  local text = vim.api.nvim_buf_get_text(0, each.lnum, each.col, each.end_lnum, each.end_col, {})
  return { each.code, text[1] }
end, vim.diagnostic.get(0))
io.stdout:write(vim.json.encode(shown))
vim.cmd("quitall!")
"""


def program(name):
    found = shutil.which(name, path=os.environ.get("CUJSPEC_EDITORS"))
    return found or pytest.skip(f"needs {name}: set CUJSPEC_EDITORS to the folder that it is in")


def set_up(language):
    page = (ROOT / "docs/editor.md").read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def env(tmp_path):
    write(tmp_path / "shop.cuj.yaml", SPEC)
    own = {f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return os.environ | own | {"PATH": path, "TERM": "xterm-256color"}


def test_neovim(tmp_path, env):
    write(tmp_path / "CONFIG/nvim/init.lua", set_up("lua"))
    write(tmp_path / "edit.lua", NEOVIM_SCRIPT)
    line = [program("nvim"), "--headless", "shop.cuj.yaml", "-c", "luafile edit.lua"]
    done = subprocess.run(
        line, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
    )
    assert json.loads(done.stdout) == [["right-rejected", "It is 28."]], done.stderr
    assert (tmp_path / "shop.cuj.yaml").read_text("utf-8") == SPEC


def test_helix(tmp_path, env):
    line, termios = [program("hx"), "shop.cuj.yaml"], pytest.importorskip("termios")
    write(tmp_path / "CONFIG/helix/languages.toml", set_up("toml"))
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (30, 200))
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    helix = subprocess.Popen(line, cwd=tmp_path, env=env, start_new_session=True, **streams)

    def shows(words):
        screen, deadline = b"", time.monotonic() + 60
        while time.monotonic() < deadline:
            if select.select([keyboard], [], [], 1)[0]:
                screen += os.read(keyboard, 1 << 16)
            if words.replace(b" ", b"") in re.sub(rb"\x1b\[[0-9;:?]*[A-Za-z]| ", b"", screen):
                return True
        return False

    try:
        assert shows(b"What is the total")
        os.write(keyboard, b"/7\\.\rr8h")  # Select "7.", and make it "88".
        assert shows(b"the grader rejects a good fixture")
        os.write(keyboard, b" k")  # Hover. As Markdown, the tag would vanish.
        assert shows(b"<think>")
    finally:
        helix.kill()
        helix.wait()
        os.close(keyboard)
        os.close(terminal)
    assert (tmp_path / "shop.cuj.yaml").read_text("utf-8") == SPEC
