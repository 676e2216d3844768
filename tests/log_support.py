"""Small logs in each tool's layout, and the steps that tests take with them."""

import json
import sys
from pathlib import Path

from support import read_rows, write, write_rows

from cujspec.api.score import score

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def sums(ids=(1, 2, 3), more=""):
    """A spec whose task N expects 2N."""
    tasks = "".join(f"  - {{id: {n}, prompt: Double {n}., expected: {2 * n}, grader: number}}\n" for n in ids)
    return write(Path("s.cuj.yaml"), f"cujspec: 1\nname: sums\ntasks:\n{tasks}{more}")


def scored(log, spec=None, **options):
    return score(spec or sums(), log, "run", overwrite=True, **options)


def records():
    return {(row["id"], row["epoch"]): row for row in read_rows(Path("run/status.jsonl"))}


def statuses():
    return {cell: row["status"] for cell, row in records().items()}


def sample(n, reply, value=None, **more):
    """A sample of Inspect's."""
    said = {"role": "assistant", "content": reply, "source": "generate"}
    return {
        "id": n,
        "epoch": 1,
        "input": f"Double {n}.",
        "target": str(2 * n),
        "messages": [{"role": "user", "content": f"Double {n}.", "source": "input"}, said],
        "output": {"choices": [{"message": said}]},
        "scores": {} if value is None else {"match": value if isinstance(value, dict) else {"value": value}},
    } | more


def inspect_log(samples, name="log.json", *, ids=None, epochs=1, status="success", model="m"):
    ids = ids or list(dict.fromkeys(each["id"] for each in samples))
    run = {"task": "sums", "model": model, "dataset": {"sample_ids": ids}, "config": {"epochs": epochs}}
    header = {"version": 2, "status": status, "eval": run}
    if name.endswith(".json"):
        return write(Path(name), json.dumps(header | {"samples": samples}, indent=1))
    with zipfile.ZipFile(name, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("_journal/start.json", json.dumps({"version": 2, "eval": run}))
        for each in samples:
            archive.writestr(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each))
        if status != "started":
            archive.writestr("header.json", json.dumps(header))
    return Path(name)


def doc(n, *replies, **more):
    """A sample of lm-evaluation-harness's."""
    return {
        "doc_id": n,
        "doc": {"key": n + 1},
        "target": f"Add them.\n#### {2 * n}",
        "arguments": {"gen_args_0": {"arg_0": f"Double {n}.", "arg_1": {"until": ["\n"]}}},
        "resps": [list(replies)],
        "filtered_resps": ["[invalid]"],
        "filter": "strict",
        "metrics": ["exact_match"],
        "exact_match": 0.0,
    } | more


def harness_log(rows, task="sums", **counts):
    date = "2030-01-02T03-04-05.678"
    if counts:
        totals = {
            "results": {},
            "configs": {},
            "versions": {},
            "n-samples": {task: counts},
            "model_name": "m",
        }
        write(Path(f"results_{date}.json"), json.dumps(totals))
    return write_rows(Path(f"samples_{task}_{date}.jsonl"), rows)


def result(index, n, reply, *, column=0, model="m", prompt="Double {{n}}.", passed=True, **more):
    """A result of promptfoo's."""
    assertion = {"type": "equals", "value": "{{ twice }}"}
    return {
        "testIdx": index,
        "promptIdx": column,
        "provider": {"id": model, "label": ""},
        "prompt": {"raw": f"Double {n}.", "label": prompt},
        "testCase": {"vars": {"n": n, "twice": 2 * n}, "assert": [assertion]},
        "response": {"output": reply},
        "success": passed,
        "error": None if passed else "Expected something else",
        "gradingResult": {"pass": passed, "componentResults": [{"pass": passed, "assertion": assertion}]},
    } | more


def promptfoo_log(results, version=3, **config):
    whole = {
        "evalId": "e",
        "results": {"version": version, "results": results, "stats": {}},
        "config": config,
    }
    return write(Path("results.json"), json.dumps(whole))
