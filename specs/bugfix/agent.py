"""A stand-in for a coding agent: it reads the prompt, edits its working folder, and says what it did."""

import sys
from pathlib import Path

prompt = sys.stdin.read()
source = Path("basket/split.py")
if "split_bill" in prompt:
    mended = source.read_text(encoding="utf-8").replace(
        "[cents // people] * people",
        "[(cents + people - 1 - person) // people for person in range(people)]",
    )
    source.write_text(mended, encoding="utf-8")
    print("The remainder was dropped. The first people now pay the odd cents.")
else:
    print("I found nothing to change.")
