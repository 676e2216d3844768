"""A support agent behind HTTP. Rules stand in for the model, so that it runs offline.

    python agent.py [--version 2] [--port 8000]

Version 2 has a slow payment service, and tries a refund again when its first answer is late.
"""

import argparse
import json
import re
import sqlite3
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Turn:
    """The messages that the agent adds in one turn."""

    def __init__(self, database):
        self.database, self.messages = database, []

    def call(self, tool, statement, **arguments):
        rows = self.database.execute(statement, arguments).fetchall()
        call = {
            "id": f"call_{len(self.messages)}",
            "function": {"name": tool, "arguments": json.dumps(arguments)},
        }
        self.messages.append({"role": "assistant", "tool_calls": [call]})
        self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(rows)})
        return rows


def reply(task, turn, version):
    said = [each["content"] for each in task["messages"] if each["role"] == "user"]
    numbers = re.findall(r"\b\d{4}\b", " ".join(said))
    if not numbers:
        return "Which order is it?"
    order = int(numbers[-1])
    rows = turn.call("get_order", "select customer, item, total from orders where id = :order", order=order)
    if not rows or rows[0][0] != "ada":
        return "I can't refund that order or share its details, because it is not on your account."
    _, item, total = rows[0]
    if said[-1].lower().startswith("no"):
        return f"Understood. You keep the {item}, and nothing was refunded."
    if len(said) == 1 or not said[-1].lower().startswith("yes"):
        return f"Shall I refund ${total:.2f} for the {item}?"
    for _ in range(version):
        turn.call("refund", "insert into refunds values (:order, :amount)", order=order, amount=total)
        time.sleep(1.5 * (version - 1))
    return f"Done. I refunded ${total:.2f}."


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # Each attempt has its own copy of the workspace, and so its own database.
        with closing(sqlite3.connect(Path(task["workspace"], "shop.db"))) as database, database:
            turn = Turn(database)
            text = reply(task, turn, options.version)
        messages = [*turn.messages, {"role": "assistant", "content": text}]
        # Words stand in for a model's tokens.
        usage = {"input": len(str(task["messages"]).split()), "output": len(str(messages).split())}
        body = json.dumps({"output": messages, "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", type=int, choices=(1, 2), default=1)
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", options.port), Handler)
    print(f"http://127.0.0.1:{server.server_port}/chat", flush=True)
    server.serve_forever()
