"""A client for the real `cujspec lsp`, over stdio."""

import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
from itertools import count

TIMEOUT = 90


class Editor:
    def __init__(self, options=None, env=None, capabilities=None):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", "cujspec", "lsp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | (env or {}),
        )
        self.inbox, self.numbers = queue.Queue(), count(1)
        self.heard, self.texts, self.versions, self.shown = [], {}, {}, {}
        threading.Thread(target=self._listen, daemon=True).start()
        start = {"processId": None, "capabilities": capabilities or {}, "initializationOptions": options}
        self.capabilities = self.ask("initialize", start)["capabilities"]
        self.tell("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if failure is None:
                self.ask("shutdown", None)
                self.tell("exit", None)
                assert self.process.wait(TIMEOUT) == 0
                self.log.seek(0)
                assert b"Traceback" not in (log := self.log.read()), log.decode()
        finally:
            self.process.kill()
            self.process.wait()

    def _listen(self):
        """Anything on stdout but the protocol ends it."""
        try:
            while line := self.process.stdout.readline():
                size = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", line)[1])
                while self.process.stdout.readline().strip():
                    pass
                self.inbox.put(json.loads(self.process.stdout.read(size)))
        finally:
            self.inbox.put(None)

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.tell(method, params, id=(number := next(self.numbers)))
        while (message := self.next()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def next(self):
        message = self.inbox.get(timeout=TIMEOUT)
        if message is None:
            self.log.seek(0)
            raise AssertionError(f"the server ended: {self.log.read().decode()}")
        self.heard.append(message)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.shown[message["params"]["uri"]] = message["params"]
        return message

    def type(self, path, text):
        """Open or change the file, and save nothing."""
        document = {"uri": path.as_uri(), "version": next(self.numbers)}
        if path in self.texts:
            self.tell(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.tell(
                "textDocument/didOpen", {"textDocument": document | {"languageId": "yaml", "text": text}}
            )
        self.texts[path], self.versions[path] = text, document["version"]

    def close(self, path):
        del self.texts[path], self.versions[path]
        self.tell("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def wait(self, spec):
        """The spec's diagnostics at the end of its next check."""
        while True:
            params = self.next().get("params", {})
            is_current = params.get("uri") == spec.as_uri() and params.get("version") == self.versions.get(
                spec
            )
            if is_current and "proving" not in codes(params["diagnostics"]):
                return params["diagnostics"]

    def check(self, spec, text):
        self.type(spec, text)
        return self.wait(spec)

    def diagnostics(self, path):
        return self.shown[path.as_uri()]["diagnostics"]

    def at(self, method, path, marked):
        """Ask at the ‸ in a part of the file's text."""
        before = self.texts[path][: self.texts[path].index(marked.replace("‸", "")) + marked.index("‸")]
        *above, line = re.split("\r\n|\n", before)
        position = {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}
        return self.ask(
            f"textDocument/{method}", {"textDocument": {"uri": path.as_uri()}, "position": position}
        )

    def fixes(self, path, diagnostic):
        """The text that each quick fix would leave, by its title."""
        asked = {"textDocument": {"uri": path.as_uri()}, "range": diagnostic["range"]}
        actions = self.ask("textDocument/codeAction", asked | {"context": {"diagnostics": [diagnostic]}})
        return {
            each["title"]: edited(self.texts[path], *each["edit"]["changes"][path.as_uri()])
            for each in actions
        }


def codes(diagnostics):
    return [each["code"] for each in diagnostics]


def parted(text, span):
    """The text before, in and after a range, which counts UTF-16 units."""
    lines = [each.encode("utf-16-le") for each in re.split("(?<=\n)", text)]
    start, end = (
        sum(map(len, lines[: at["line"]])) + 2 * at["character"] for at in (span["start"], span["end"])
    )
    whole = b"".join(lines)
    return [part.decode("utf-16-le") for part in (whole[:start], whole[start:end], whole[end:])]


def edited(text, edit):
    before, _, after = parted(text, edit["range"])
    return before + edit["newText"] + after
