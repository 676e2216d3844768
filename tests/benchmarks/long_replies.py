"""Each format on 1 MB and 10 MB of text that is made to be slow, in at most 2 GiB of memory.

Exits 1 if a verdict is not `incorrect`, or if 10 MB takes over a second and over 15 times as long as 1 MB.
"""

import resource
import sys
import time

import cujspec

GRADERS = {
    "number": ({"type": "number"}, 42),
    "text": ({"type": "text"}, "Paris"),
    "contains": ({"type": "text", "match": "contains"}, "5 May 1821"),
    "exact": ({"type": "exact", "normalize": ["strip_markdown", "unicode"]}, "Paris"),
    "choice": ({"type": "choice"}, "B"),
    "boolean": ({"type": "boolean"}, True),
    "list": ({"type": "list", "of": "number"}, [2, 3]),
    "json": ({"type": "json"}, {"a": 2}),
    "date": ({"type": "date"}, "2024-03-05"),
    "math": ({"type": "math"}, r"\frac{x}{2}"),
    "tool_calls": ({"type": "tool_calls"}, [{"name": "f", "arguments": {}}]),
    "regex": ({"type": "regex", "pattern": r"^ORD-\d+$"}, None),
    "schema": ({"type": "schema", "schema": {"type": "object", "required": ["b"]}}, None),
    "ast": ({"type": "ast", "require": [{"function": "f"}]}, None),
}
UNITS = [
    "7",
    "{",
    "\\boxed{",
    "<think>",
    "[",
    "7 ",
    "7,",
    "not 7 or ",
    "The answer is ",
    "\n",
    " ",
    "*",
    '"',
    "(A) ",
]


def seconds(grader, reply, expected):
    start = time.process_time()
    verdict = grader.grade(reply, expected, choices=["red", "green", "blue"])
    if verdict.status != "incorrect":
        sys.exit(f"{grader.options.type} on {reply[:20]!r}…: {verdict.status}, {verdict.explanation[:200]}")
    return time.process_time() - start


def main(names):
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    is_linear = True
    for name in names:
        options, expected = GRADERS[name]
        grader, times = cujspec.grader(options), {}
        seconds(grader, "7", expected)
        for unit in UNITS:
            replies = (unit * (size // len(unit)) for size in (10**6, 10**7))
            # The least of three, since other load on the machine can only add to a time.
            short, long = (min(seconds(grader, reply, expected) for _ in range(3)) for reply in replies)
            times[unit] = long
            if long > max(1, 15 * short):
                is_linear = False
                print(f"{name} is not linear on {unit!r}: {short:.2f} s, then {long:.2f} s")
        worst, usual = max(times, key=times.get), max(times[unit] for unit in UNITS[:4])
        print(
            f"{name:10} the first four: {usual:.2f} s; the slowest, {worst!r}: {times[worst]:.2f} s",
            flush=True,
        )
    return not is_linear


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or GRADERS))
