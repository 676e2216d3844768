import os
import time

task = os.environ["CUJSPEC_TASK_ID"]
if task == os.environ.get("HANG_AT"):
    time.sleep(20)
print({"a": "42", "b": "4", "town-2": "Reykjavik"}.get(task, "Atlantis"))
