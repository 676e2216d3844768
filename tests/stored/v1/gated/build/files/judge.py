import json
import sys

print(json.dumps({"verdict": "pass" if "42" in sys.stdin.read().splitlines() else "fail"}))
