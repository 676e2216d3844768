"""A reply that did not finish, or that says nothing, passes by no route."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from log_support import inspect_log, promptfoo_log, records, result, sample, scored, sums
from support import cli, write_rows

# Task N expects 2N, and each reply says it. Only the way that it ends differs.
VERDICTS = {
    "stop": "correct",
    "length": "limit_exceeded",
    "repetition": "limit_exceeded",
    "aborted": "error",
    "insufficient_system_resource": "error",
}
ENDINGS = dict(enumerate(VERDICTS, 1))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcomes(*command):
    done = cli(*command, "-o", "run", cwd=Path.cwd())
    assert Path("run/status.jsonl").exists(), done.stderr
    return recorded()


def recorded():
    by_id = {int(id_): row for (id_, _), row in records().items()}
    return [
        row["status"] if row["status"] == "error" else row["reason"] or row["status"]
        for _, row in sorted(by_id.items())
    ]


def completion(n, finish):
    return {"choices": [{"message": {"role": "assistant", "content": str(2 * n)}, "finish_reason": finish}]}


def response(n, finish):
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": str(2 * n)}]}
    if finish == "stop":
        return {"object": "response", "status": "completed", "output": [said]}
    reason = "max_output_tokens" if finish == "length" else finish
    return {
        "object": "response",
        "status": "incomplete",
        "incomplete_details": {"reason": reason},
        "output": [said],
    }


def message(n, finish):
    reason = {"stop": "end_turn", "length": "max_tokens"}.get(finish, finish)
    content = [{"type": "text", "text": str(2 * n)}]
    return {"type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": reason}


def test_every_log_and_stored_response_has_the_same_rule_for_an_ending():
    count, logs = len(ENDINGS), []

    def numbered():
        return [(len(logs) * count + at, finish) for at, finish in ENDINGS.items()]

    for body in (completion, response):
        rows = [
            {"custom_id": n, "response": {"status_code": 200, "body": body(n, end)}} for n, end in numbered()
        ]
        logs.append(write_rows(Path(f"{body.__name__}.jsonl"), rows))
    for body in (completion, response, message):
        rows = [{"id": n, "output": body(n, end)} for n, end in numbered()]
        logs.append(write_rows(Path(f"stored_{body.__name__}.jsonl"), rows))
    samples = [sample(n, str(2 * n)) for n, _ in numbered()]
    for each, finish in zip(samples, VERDICTS, strict=True):
        each["output"]["choices"][0]["stop_reason"] = finish.replace("length", "max_tokens")
    logs.append(inspect_log(samples))
    spec = sums(range(1, len(logs) * count + 1))
    assert outcomes("score", spec, *logs) == [*VERDICTS.values()] * len(logs)


def test_anthropic_batch_results_have_it():
    rows = [
        {"custom_id": n, "result": {"type": "succeeded", "message": message(n, end)}}
        for n, end in ENDINGS.items()
    ]
    scored(write_rows(Path("b.jsonl"), rows), sums(ENDINGS))
    assert recorded() == [*VERDICTS.values()]


def test_promptfoo_results_have_it():
    rows = [
        result(n - 1, n, "", response={"output": str(2 * n), "finishReason": end})
        for n, end in ENDINGS.items()
    ]
    scored(promptfoo_log(rows), sums(ENDINGS), columns={"id": "testCase.vars.n"})
    assert recorded() == [*VERDICTS.values()]


def test_a_model_that_is_run_has_it_and_cannot_write_its_way_to_an_error():
    pytest.importorskip("openai")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            n = int(asked["messages"][-1]["content"].strip("Double ."))
            body = completion(n, ENDINGS.get(n, "stop"))
            if n not in ENDINGS:
                chat = [{"role": "user", "content": "Hi"}, {"role": "bot", "content": "Hi"}]
                body["choices"][0]["message"]["content"] = json.dumps(chat)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        roles = (
            f"roles: {{m: {{model: m, base_url: 'http://127.0.0.1:{server.server_port}/v1', retries: 0}}}}\n"
        )
        try:
            found = outcomes("run", sums([*ENDINGS, 9], roles), "--model", "m")
        finally:
            server.shutdown()
    assert found == [*VERDICTS.values(), "invalid_response_format"]


def test_an_empty_last_turn_inherits_no_answer_from_before_the_user_spoke():
    def chat(n, *rest):
        return [
            {"role": "user", "content": f"Double {n}."},
            {"role": "assistant", "content": str(2 * n)},
            *rest,
        ]

    again, silent = {"role": "user", "content": "Are you sure?"}, {"role": "assistant", "content": ""}
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "log", "input": {}}]}
    done = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]}
    chats = [chat(1, again, silent), chat(2, again, call), chat(3, call, done, silent), chat(4, again)]
    rows = write_rows(Path("o.jsonl"), [{"id": n, "output": each} for n, each in enumerate(chats, 1)])
    # A tool's result is not the user speaking, and a parting word that got no turn asks for none.
    assert outcomes("score", sums(range(1, 5)), rows) == ["no_response", "no_response", "correct", "correct"]
