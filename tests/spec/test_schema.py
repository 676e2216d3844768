import json
import os
import queue
import shutil
import subprocess
import threading

import jsonschema
import pytest
from support import ROOT

from cujspec.data import as_plain
from cujspec.graders.registry import TYPES
from cujspec.options.placed import unplaced
from cujspec.spec.schema import reference_text, schema_text, spec_schema
from cujspec.spec.yaml_tree import parse_yaml

SERVER = os.environ.get("CUJSPEC_YAML_SERVER") or shutil.which("yaml-language-server")


def schema_faults(path):
    document = as_plain(unplaced(parse_yaml(path.read_text("utf-8"), str(path), [])))
    return [error.message for error in jsonschema.Draft202012Validator(spec_schema()).iter_errors(document)]


def test_the_published_schema_is_the_one_that_the_code_declares():
    assert (ROOT / "schemas/spec.schema.json").read_text("utf-8") == schema_text(), "run: cujspec schema"
    jsonschema.Draft202012Validator.check_schema(spec_schema())


def test_the_key_reference_is_the_one_that_the_code_declares():
    assert (ROOT / "docs/keys.md").read_text("utf-8") == reference_text(), (
        "run: cujspec schema --format markdown"
    )


def test_every_key_has_a_description():
    def undescribed(node):
        if isinstance(node, dict):
            yield from (
                key for key, value in node.get("properties", {}).items() if not value.get("description")
            )
            yield from undescribed([value for key, value in node.items() if key != "if"])
        elif isinstance(node, list):
            for item in node:
                yield from undescribed(item)

    assert list(undescribed(spec_schema())) == []


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*/*.cuj.yaml")), ids=lambda path: path.name)
def test_the_schema_accepts_the_examples(spec):
    assert schema_faults(spec) == []


@pytest.mark.parametrize(("name", "word"), [("misspelt-keys", "tolerence"), ("wrong-types", "near-miss")])
def test_the_schema_refuses_what_the_compiler_does(name, word):
    assert word in str(schema_faults(ROOT / f"tests/spec/bad/{name}.cuj.yaml"))


class Editor:
    """The real language server, driven over stdio as an editor drives it."""

    def __init__(self, process, folder):
        self.process, self.folder, self.messages, self.sent = process, folder, queue.Queue(), 0
        threading.Thread(target=self.listen, daemon=True).start()
        capabilities = {"workspace": {"configuration": True}}
        self.ask("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": capabilities})
        self.send({"method": "initialized", "params": {}})

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def listen(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.messages.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def wait_for(self, wanted):
        # Both stores would go online.
        offline = {"schemaStore": {"enable": False}, "kubernetesCRDStore": {"enable": False}}
        settings = offline | {"validate": True, "completion": True}
        while not wanted(message := self.messages.get(timeout=60)):
            if message.get("method") == "workspace/configuration":
                result = [
                    settings if item["section"] == "yaml" else {} for item in message["params"]["items"]
                ]
                self.send({"id": message["id"], "result": result})
            elif "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
        return message

    def ask(self, method, params):
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": params})
        return self.wait_for(lambda message: message.get("id") == self.sent and "method" not in message)[
            "result"
        ]

    def open(self, name, body):
        text = f"# yaml-language-server: $schema={(ROOT / 'schemas/spec.schema.json').as_uri()}\n{body}"
        uri = (self.folder / name).as_uri()
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        published = self.wait_for(
            lambda m: "diagnostics" in (m.get("params") or {}) and m["params"]["uri"] == uri
        )
        return uri, [each["message"] for each in published["params"]["diagnostics"]]

    def completions(self, name, body):
        uri, _ = self.open(name, body)
        end = {"line": body.count("\n") + 1, "character": len(body.rpartition("\n")[2])}
        found = self.ask("textDocument/completion", {"textDocument": {"uri": uri}, "position": end})
        return {item["label"] for item in found["items"]}


@pytest.mark.outside
@pytest.mark.skipif(
    not SERVER, reason="no yaml-language-server: install it from npm, and set CUJSPEC_YAML_SERVER"
)
def test_an_editor_flags_a_misspelt_key_and_completes_types_and_their_options(tmp_path):
    task = "cujspec: 1\ntasks:\n  - id: a\n    grader:\n      type: "
    with subprocess.Popen([SERVER, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            editor = Editor(process, tmp_path)
            assert editor.open("good.yaml", task + "number\n      tolerance: {abs: 1}\n")[1] == []
            assert "tolerence" in str(
                editor.open("bad.yaml", task + "number\n      tolerence: {abs: 1}\n")[1]
            )
            assert set(TYPES) <= editor.completions("types.yaml", task)
            of_number = editor.completions("number.yaml", task + "number\n      ")
            of_text = editor.completions("text.yaml", task + "text\n      ")
        finally:
            process.kill()
    assert {"tolerance", "locale"} <= of_number - of_text
    assert "match" in of_text - of_number
