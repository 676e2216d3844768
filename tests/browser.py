"""Headless Chromium, driven through a chromedriver of its own on loopback."""

import itertools
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DRIVER = shutil.which("chromedriver")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1 , EXCLUDE localhost",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


ENTER = "\ue007"


def until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


class Browser:
    def __init__(self, port):
        self.port, self.session = port, "/session"
        self._visits = itertools.count()

    def call(self, path, body=None, method="POST"):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, self.session + path, json.dumps(body or {}) if method == "POST" else None)
        reply = connection.getresponse()
        value = json.loads(reply.read())["value"]
        connection.close()
        assert reply.status == 200, value
        return value

    def devtools(self, command, **params):
        return self.call("/goog/cdp/execute", {"cmd": command, "params": params})

    def open(self, path, fragment=""):
        """Afresh, even if only the fragment differs from the page that is open."""
        self.call("/url", {"url": f"{path.resolve().as_uri()}?{next(self._visits)}{fragment}"})

    def press(self, keys):
        """Type wherever the focus is."""
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": strokes}]})

    def resize(self, width, height):
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def clipboard(self):
        return self.evaluate("navigator.clipboard.readText()")

    def download(self, selector, file):
        """Click, and wait for the file that this saves."""
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(file.parent))
        self.click(selector)
        return until(file.exists) and file

    def evaluate(self, expression, *args):
        return self.call("/execute/sync", {"script": f"return {expression}", "args": args})

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def _element(self, selector):
        (found,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{found}"

    def click(self, selector):
        self.call(f"{self._element(selector)}/click")

    def type(self, selector, text):
        self.call(f"{self._element(selector)}/value", {"text": text})

    def choose(self, menu, label):
        self.click(f"{menu} option:nth-child({self.texts(f'{menu} option').index(label) + 1})")

    def complaints(self):
        """What the console has logged since the last call: script errors, and anything blocked."""
        return [each["message"] for each in self.call("/se/log", {"type": "browser"})]


@contextmanager
def chromium(profile):
    with subprocess.Popen([DRIVER, "--port=0"], stdout=subprocess.PIPE, encoding="utf-8") as driver:
        try:
            said = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(int(next(filter(None, said))[1]))
            options = {
                "binary": CHROMIUM,
                "args": [*FLAGS, f"--user-data-dir={profile}", "--window-size=1200,900"],
            }
            wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}}
            browser.session += "/" + browser.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            try:
                allowed = ["clipboardReadWrite", "clipboardSanitizedWrite"]
                browser.devtools("Browser.grantPermissions", permissions=allowed)
                yield browser
            finally:
                browser.call("", method="DELETE")
        finally:
            driver.terminate()
