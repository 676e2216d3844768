"""A scripted OpenAI-compatible server on loopback, and a small project that uses it."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import read_rows, write, write_rows

import cujspec


class Scripted(ThreadingHTTPServer):
    """`script` takes a prompt's sections and gives text, a body, or (status, headers, body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.release = [], threading.Event()
        self.script = self.fair

    @staticmethod
    def says(verdict):
        return json.dumps({"reason": f"It is a {verdict}.", "verdict": verdict})

    @staticmethod
    def completion(content, finish="stop", **message):
        choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
        return {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}

    def fair(self, seen):
        """A reply is good if it says please. Of two, the one that says it more often is better."""
        if "output" in seen:
            return self.says("pass" if "please" in seen["output"] else "fail")
        first, second = (seen[side].count("please") for side in ("output-A", "output-B"))
        return self.says("A" if first > second else "B" if second > first else "tie")

    def on(self, word, reply):
        """Be fair, but for outputs that hold the word."""
        self.script = lambda seen: reply() if word in seen["output"] else self.fair(seen)

    def outputs(self):
        return [each["seen"].get("output") for each in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][-1]["content"]
        sections = re.findall(r"<([\w-]+)-([0-9a-f]{16})>\n(.*?)\n</\1-\2>", prompt, re.DOTALL)
        seen = {name: text for name, _, text in sections} | {"all": prompt, "model": body["model"]}
        self.server.requests.append({"seen": seen, "body": body, "headers": self.headers})
        reply = self.server.script(seen)
        reply = self.server.completion(reply) if isinstance(reply, str) else reply
        status, headers, content = reply if isinstance(reply, tuple) else (200, {}, reply)
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    # Each client would otherwise spend 50 ms loading certificates, which plain HTTP never uses.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with Scripted() as scripted:
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.release.set()
        scripted.shutdown()


class Project:
    """Task tN asks for N, and has the judge `polite`."""

    def __init__(self, folder, server):
        self.folder, self.server, self.notes = folder, server, []
        self.path, self.run = folder / "s.cuj.yaml", folder / "run"

    def spec(self, count=3, judge=(), model=(), task=(), **more):
        role = {"model": "m", "base_url": self.server.url, "retries": 0} | dict(model)
        tasks = [
            {"id": f"t{n}", "prompt": f"Say {n}.", "expected": n, "grader": "number", "judges": "polite"}
            | dict(task)
            for n in range(1, count + 1)
        ]
        spec = {
            "cujspec": 1,
            "roles": {"r": role},
            "judges": {"polite": {"role": "r", "rubric": "It is polite."} | dict(judge)},
            "tasks": [{key: value for key, value in each.items() if value is not None} for each in tasks],
        }
        return write(self.path, json.dumps(spec | more))

    def labels(self, rows=None):
        usual = [
            {
                "prompt": "Ask.",
                "output": f"{n} please" if n % 2 else str(n),
                "label": "pass" if n % 2 else "fail",
            }
            for n in range(4)
        ]
        write_rows(self.folder / "labels.jsonl", usual if rows is None else rows)

    def score(self, *outputs, into="run", **options):
        rows = [{"id": f"t{n}", "output": text} for n, text in enumerate(outputs, 1) if text is not None]
        file = write_rows(self.folder / f"{into}.jsonl", rows)
        return cujspec.score(
            self.path, file, self.folder / into, overwrite=True, notify=self.notes.append, **options
        )

    def results(self):
        return {each["id"]: each for each in read_rows(self.run / "judge.jsonl") if each["kind"] == "result"}

    def stored(self):
        return "".join(each.read_text("utf-8") for each in self.run.rglob("*") if each.is_file())


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path, server)
