"""Coverage-guided fuzzing with atheris. Each find belongs in the ordinary tests.

Usage: fuzz.py {yaml,spec,replies,expected} -max_total_time=120
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cujspec"]):
    from long_replies import GRADERS

    import cujspec
    from cujspec.graders.case import Case
    from cujspec.spec.yaml_tree import parse_yaml

    BUILT = [(cujspec.grader(options), expected) for options, expected in GRADERS.values()]
    check = cujspec.check

SPECS = Path(__file__).resolve().parents[2] / "specs"
SCRATCH = Path(tempfile.mkdtemp(prefix="cujspec-fuzz-"))
CHOICES = ["red", "green", "blue"]
REPLIES = [
    "<think>3</think> The answer is **$1,234.50**, not 2/3 or 1e5 million. Wait, it is twenty-one %",
    r"\boxed{\frac{x^2}{\sqrt{2}} \pm 3} #### [1, \infty) \begin{pmatrix}1&2\\3&4\end{pmatrix}",
    '```json\n{"a": [2, "x", null, 1.0e3]}\n```',
    "Answer: (B) green. Yes, on the 5th of March, 2024 at 10:30 pm UTC+2, or 03/05/24",
    "- 2\n- 3 and 4; 5",
    '[{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]}]',
]


def yaml(text):
    with contextlib.suppress(cujspec.SpecError):
        parse_yaml(text, "fuzz.yaml", [])


def spec(text):
    (SCRATCH / "fuzz.cuj.yaml").write_text(text, encoding="utf-8")
    for each in check(SCRATCH / "fuzz.cuj.yaml", run_code=False).diagnostics:
        assert each.code != "grader-error", each


def replies(text):
    for grader, right in BUILT:
        verdict = grader.grade(text, right, choices=CHOICES)
        assert verdict.scored, (grader.options.type, verdict)


def expected(text):
    for grader, _ in BUILT:
        with contextlib.suppress(cujspec.SpecError):
            verdict = grader.grade(text, text, choices=CHOICES)
            assert verdict.scored, (grader.options.type, verdict)
            case = Case(expected=text, choices=tuple(CHOICES))  # The proof reads it too.
            list(grader.options.advice(case))
            list(grader.options.probes(case))


if __name__ == "__main__":
    target = {each.__name__: each for each in (yaml, spec, replies, expected)}[sys.argv[1]]
    seeds = (
        [path.read_text("utf-8") for path in SPECS.glob("*/*.cuj.yaml")]
        if target in (yaml, spec)
        else REPLIES
    )
    (corpus := SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_text(seed, encoding="utf-8")
    options = [sys.argv[0], f"-artifact_prefix={SCRATCH}/", "-timeout=20", *sys.argv[2:], str(corpus)]
    atheris.Setup(options, lambda data: target(data.decode("utf-8", "replace")))
    atheris.Fuzz()
