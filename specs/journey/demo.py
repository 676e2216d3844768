"""Run both versions of the agent through the journey, and compare them: python demo.py [FOLDER]"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def cujspec(*arguments, may_fail=False):
    print("\n$ cujspec", *arguments, flush=True)
    status = subprocess.run([sys.executable, "-m", "cujspec", *arguments], cwd=folder).returncode
    if status and not may_fail:
        sys.exit(status)


# It works on a copy, so that the lock and its history of runs start afresh.
folder = Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp(prefix="journey-"))
shutil.copytree(HERE, folder, dirs_exist_ok=True)
cujspec("lock", "journey.cuj.yaml")
for version in ("1", "2"):
    command = [sys.executable, HERE / "agent.py", "--version", version]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            cujspec(
                "run", "journey.cuj.yaml", "--agent", address, "-j", "4", "-o", f"v{version}", may_fail=True
            )
        finally:
            server.kill()
cujspec("compare", "v1", "v2")
print(f"\nThe runs are in {folder}")
