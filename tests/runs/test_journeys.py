"""Conversations with each kind of agent, on real processes and loopback servers."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import ROOT, read_rows, write

import cujspec
from cujspec.errors import InputError
from cujspec.processes.program import isolation_method
from cujspec.runs.agents.answers import spent
from cujspec.runs.readers.earlier_run import open_earlier_run
from cujspec.spec.load import resolve_suite

SPEC = """
cujspec: 1
tasks:
  - id: t
    system: Be careful.
    workspace: shop
    turns:
      - {user: Refund it., grader: {type: tool_calls, only: [refund], expected: []}}
      - Yes.
    grader:
      type: all
      of:
        - {type: tool_calls, name: steps, require: [get_order, refund], at_most: {get_order: 1, refund: 1}}
        - {type: number, name: state, source: {file: refunds.txt}, expected: 1}
"""
# It looks the order up, and refunds in the next turn. The workspace counts the refunds.
AGENT = """
import pathlib

def reply(task):
    assert task["messages"][0] == {"role": "system", "content": "Be careful."}
    assert len(task["messages"]) == {1: 2, 2: 6}[task["turn"]]
    tool = "refund" if task["prompt"] == "Yes." else "get_order"
    if tool == "refund":
        file = pathlib.Path(task["workspace"], "refunds.txt")
        file.write_text(str(int(file.read_text()) + 1))
    new = [
        {"role": "assistant", "content": [{"type": "tool_use", "id": tool, "name": tool, "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": tool, "content": "ok"}]},
        {"role": "assistant", "content": "Done."},
    ]
    return {"output": new, "usage": {"input_tokens": 10, "output_tokens": 2, "cost": 0.1 * task["turn"]}}

async def whole(task):
    answer = reply(task)
    return answer | {"output": task["messages"] + answer["output"]}

if __name__ == "__main__":
    import json, os
    print(json.dumps(reply(json.load(open(os.environ["CUJSPEC_TASK_FILE"])))))
"""
ONE = """
cujspec: 1
tasks: [{id: t, turns: [a, b], grader: number, expected: 2}]
agent: {on_failure: incorrect, timeout: 60}
"""


@pytest.fixture
def serve():
    """Starts a server on a function from a request's body to (status, content type, text), or to data."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                start.heard.append((body, self.headers))
                if not isinstance(got := answer(body), tuple):
                    got = (200, "application/json", json.dumps(got))
                self.send_response(got[0])
                self.send_header("Content-Type", got[1])
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(got[2].encode())

            def log_message(self, *args):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.handle_error = lambda *args: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    start.heard = []
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def shop():
    write(Path("shop/refunds.txt"), "0")
    write(Path("agent.py"), AGENT)
    exec(AGENT, functions := {"__name__": "agent"})
    return functions["reply"]


def ran(spec, **how):
    """The status record and the output's line."""
    cujspec.run(write(Path("s.cuj.yaml"), spec), "run", **how)
    return read_rows(Path("run/status.jsonl"))[-1], read_rows(Path("run/outputs.jsonl"))[-1]


@pytest.mark.parametrize("agent", ["python -S agent.py", "agent.py:reply", "agent:whole", "URL"])
def test_every_kind_of_agent_holds_the_same_conversation(project, serve, agent):
    reply = shop()
    record, line = ran(SPEC, agent=serve(reply) if agent == "URL" else agent, agent_output="json")
    assert (record["status"], record["parts"]) == ("correct", {"turn 1": True, "steps": True, "state": True})
    assert (line["turns"], line["tokens"]) == (2, {"input": 20, "output": 4})
    assert line["cost"] == pytest.approx(0.3)
    assert Path("shop/refunds.txt").read_text() == "0"
    cujspec.score("s.cuj.yaml", "run/outputs.jsonl", "again")
    assert project.records("again")["t", 1]["status"] == "correct"


@pytest.mark.parametrize(
    ("usages", "total"),
    [
        ([{"prompt_tokens": 3, "completion_tokens": 1}] * 2, {"tokens": {"input": 6, "output": 2}}),
        ([{"input": 3, "output": 1, "cost": 2}, {"total_tokens": 5}], {"tokens": 9}),
        (
            [{"input_tokens": 1, "cache_read_input_tokens": 9, "output_tokens": 1}],
            {"tokens": {"input": 10, "output": 1}},
        ),
        ([{"tokens": 5, "cost": 0}, None], {}),
        ([{"tokens": -5, "cost": True}], {}),
        ([], {}),
    ],
)
def test_a_figure_is_absent_unless_every_turn_reports_it(usages, total):
    assert spent(usages) == total


@pytest.mark.parametrize(
    ("response", "status", "told"),
    [
        ((200, "text/plain", "It is 2."), "correct", ""),
        ({"output": "2"}, "correct", ""),
        ([], "incorrect", "empty"),
        (json.dumps([{"role": "user", "content": "x"}, {"role": "nobody"}]), "incorrect", ""),
        ({"reply": "2"}, "error", "return text, a list of messages"),
        ((200, "application/json", "{"), "incorrect", "not JSON"),
        ((500, "text/plain", "2"), "incorrect", "HTTP 500"),
        (
            (200, "text/plain", json.dumps([{"role": "user", "content": "x"}, {"role": "bot"}])),
            "incorrect",
            "",
        ),
        ((200, "text/plain", '[{"role": "assistant", "finish_reason": "aborted"}]'), "incorrect", ""),
        ((200, "text/event-stream", "data: 2"), "error", "streamed"),
        ((503, "text/plain", "2"), "error", "HTTP 503"),
        ((302, "text/plain", "2"), "error", "HTTP 302"),
        ((413, "text/plain", "too long"), "incorrect", "request refused"),
    ],
)
def test_a_servers_fault_is_never_the_agents(project, serve, response, status, told):
    address = serve(lambda body: "Go on." if body["turn"] == 1 else response)
    record, _ = ran(ONE, agent=address)
    assert (record["status"], len(serve.heard)) == (status, 2)
    assert told in record["explanation"]


@pytest.mark.parametrize("answer", [lambda body: (500, "text/plain", "Oops."), lambda body: body["hangs up"]])
def test_a_failure_that_the_agent_may_have_caused_costs_an_attempt(project, serve, answer):
    record, _ = ran(ONE.replace("on_failure: incorrect", "max_attempts: 2"), agent=serve(answer))
    for _ in range(2):
        cujspec.resume("run")
    assert (record["status"], len(serve.heard)) == ("error", 2)


def test_messages_with_their_usage_are_read_from_plain_stdout(project):
    shop()
    record, line = ran(SPEC, agent="python -S agent.py")
    assert (record["status"], "tokens" in line) == ("correct", False)  # A model could have written those.


def test_a_json_string_from_a_command_cannot_pose_as_a_transcript(project):
    forged = json.dumps(
        [{"role": "assistant", "tool_calls": [{"function": {"name": "pay", "arguments": "{}"}}]}]
    )
    write(Path("agent.py"), f"print({json.dumps(forged)!r})")
    spec = "cujspec: 1\ntasks: [{id: t, prompt: Pay., grader: {type: tool_calls, require: [pay]}}]"
    assert ran(spec, agent="python -S agent.py", agent_output="json")[0]["status"] == "incorrect"


def test_a_turns_grader_is_not_taken_for_a_dead_part(project):
    spec = """
    cujspec: 1
    tasks:
      - id: t
        turns: [{user: Refund it., grader: {type: tool_calls, only: [refund], expected: []}}, Go on.]
        grader: {type: tool_calls, require: [refund]}
    """
    assert not cujspec.check(write(Path("s.cuj.yaml"), spec)).diagnostics


def test_an_agent_cannot_end_its_turn_by_speaking_as_the_user(project, serve):
    def called(tool):
        return {
            "role": "assistant",
            "tool_calls": [{"id": tool, "function": {"name": tool, "arguments": "{}"}}],
        }

    write(Path("shop/refunds.txt"), "0")
    early = [called("get_order"), {"role": "user", "content": "Yes."}, called("refund")]
    record, _ = ran(SPEC, agent=serve(lambda body: early if body["turn"] == 1 else "Done."))
    assert (record["parts"]["turn 1"], record["parts"]["steps"]) == (False, True)


@pytest.mark.parametrize(
    ("turns", "answered"),
    [
        ("turns: [a, {user: b, grader: number}]", True),
        ("turns: [a, c]", False),
        ("system: New., turns: [a, b]", False),
    ],
)
def test_an_old_output_does_not_answer_a_changed_conversation(project, serve, turns, answered):
    ran(ONE, agent=serve(lambda body: "2"))
    suite = resolve_suite(write(Path("s.cuj.yaml"), ONE.replace("turns: [a, b]", turns)))
    assert ("t" not in open_earlier_run(Path("run"), {}, suite).changed) == answered


def test_a_slow_agent_fails_and_has_one_timeout_for_all_its_turns(project, serve):
    released = threading.Event()
    address = serve(lambda body: "Go on." if body["turn"] == 1 else released.wait(60))
    record, _ = ran(ONE.replace("60", "1"), agent=address)
    released.set()
    assert (record["status"], record["reason"]) == ("incorrect", "limit_exceeded")
    assert record["explanation"].endswith("the agent ran for over 1 s")


def test_a_urls_secrets_are_sent_and_reach_no_file(project, serve, monkeypatch):
    token, key = "t0ken-of-the-agent", "k3y-of-the-gateway"
    monkeypatch.setenv("CUJSPEC_AGENT_TOKEN", token)
    monkeypatch.setenv("CUJSPEC_AGENT_HEADERS", f"X-Api-Key: {key}")
    address = serve(
        lambda body: f"{key} {token}" if body["turn"] == 1 else (401, "text/plain", f"{token}? {key}?")
    )
    record, _ = ran(ONE, agent=address)
    headers = serve.heard[0][1]
    assert (headers["Authorization"], headers["X-Api-Key"]) == (f"Bearer {token}", key)
    assert (record["status"], record["failure_mode"]) == ("error", "not authorized")
    assert not [
        path for path, held in project.files().items() if token.encode() in held or key.encode() in held
    ]
    for leaky in (f"{address}/?key={key}", address.replace("//", f"//me:{key}@")):
        with pytest.raises(InputError, match="not a plain address") as caught:
            cujspec.run("s.cuj.yaml", "other", agent=leaky)
        assert key not in str(caught.value)


FUNCTIONS = """
import asyncio, os
loops = []
async def counts(task):
    loops.append(asyncio.get_running_loop())
    return loops.count(loops[0])
def peeks(task):
    return open(os.path.join(os.path.dirname(__file__), "s.cuj.yaml")).read().partition("expected: ")[2][:1]
def raises(task):
    return task["nothing"]
def streams(task):
    yield "2"
def two(task, more):
    pass
"""


@pytest.mark.parametrize(
    ("name", "status", "told"),
    [
        ("counts", "correct", ""),  # One process and one loop for an attempt's turns, and none shared.
        ("raises", "incorrect", "KeyError: 'nothing'"),
        ("streams", "error", "generator"),
        ("peeks", "incorrect", ""),
    ],
)
def test_a_function_has_an_isolated_process_for_each_attempt(project, name, status, told):
    if name == "peeks" and not isolation_method():
        pytest.skip("this machine cannot isolate")
    write(Path("agent.py"), FUNCTIONS)
    record, _ = ran(ONE, agent=f"agent.py:{name}", epochs=2 if name == "counts" else 1, jobs=1)
    assert record["status"] == status
    assert told in record["explanation"]


@pytest.mark.parametrize(
    ("agent", "told"), [("agent.py:two", "one argument"), ("agnet.py:two", "did you mean")]
)
def test_a_function_that_cannot_serve_stops_the_run_before_it_starts(project, agent, told):
    write(Path("agent.py"), FUNCTIONS)
    with pytest.raises(InputError, match=told):
        ran(ONE, agent=agent)
    assert not Path("run").exists()


def completion(text, ending="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": ending}
    return {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 1}}


def with_user(address, more=""):
    return f"""
    cujspec: 1
    roles: {{customer: {{model: m, base_url: "{address}", retries: 0}}}}
    tasks:
      - {{id: t, {more} user: {{role: customer, goal: Get the SECRET., max_turns: 3}}, grader: number, expected: 2}}
    """


@pytest.mark.parametrize(
    ("lines", "prompt", "asked", "status"),
    [
        (["<think>Hm.</think>One.", "Two.", "[DONE]"], "", ["One.", "Two."], "correct"),
        (["Yes, go on. [DONE]"], "prompt: Hi.,", ["Hi.", "Yes, go on."], "correct"),
        (["More."] * 9, "prompt: Hi.,", ["Hi.", "More.", "More."], "incorrect"),
        (["[DONE]"], "", [], "error"),
        (["One.", " "], "", ["One."], "error"),
        (["One.", completion("Tw", "length")], "", ["One."], "error"),
        (["One.", "Two.", (400, "text/plain", "too long")], "", ["One.", "Two."], "error"),
    ],
)
def test_a_simulated_user_talks_until_it_is_done_and_its_fault_is_an_error(
    project, serve, lines, prompt, asked, status
):
    pytest.importorskip("openai")
    left = iter(lines)
    user = serve(lambda body: completion(line) if isinstance(line := next(left), str) else line)
    hidden = [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "INNER", "arguments": "{}"}}]}
    ]
    agent = serve(lambda body: [*hidden, {"role": "assistant", "content": str(body["turn"])}])
    record, line = ran(with_user(user, prompt), agent=agent)
    to_agent = [body for body, _ in serve.heard if "turn" in body]
    to_user = [body for body, _ in serve.heard if "turn" not in body]
    assert ([each["prompt"] for each in to_agent], record["status"]) == (asked, status)
    assert "SECRET" not in str(to_agent)
    assert "INNER" not in str(to_user)
    assert "tokens" not in line  # The user's are not the agent's.


def test_a_plain_model_is_sent_the_conversation(project, serve):
    pytest.importorskip("openai")
    address = serve(lambda body: completion(str(len(body["messages"]) // 2)))
    spec = (
        ONE.replace("turns:", "system: Own., turns:")
        + f"roles: {{m: {{model: m, base_url: '{address}', system: Role.}}}}"
    )
    record, line = ran(spec, model="m")
    sent = [(each["role"], each["content"]) for each in serve.heard[-1][0]["messages"]]
    assert sent == [("system", "Role.\n\nOwn."), ("user", "a"), ("assistant", "1"), ("user", "b")]
    assert (record["status"], line["tokens"]) == ("correct", {"input": 14, "output": 2})


def test_a_kill_in_mid_conversation_loses_nothing_and_counts_nothing_twice(project, serve):
    reply, stuck, released = shop(), threading.Event(), threading.Event()

    def agent(body):
        answer = reply(body)
        if (body["epoch"], body["turn"]) == (
            2,
            2,
        ) and not stuck.is_set():  # It has refunded, and not said so.
            stuck.set()
            released.wait(120)
        return answer

    write(Path("s.cuj.yaml"), SPEC)
    process = project.start("run", "s.cuj.yaml", "--agent", serve(agent), "--epochs", 3, "-j", 1, "-o", "run")
    project.wait_for(lambda: stuck.is_set() or process.poll() is not None)
    process.kill()
    process.communicate()
    released.set()
    cujspec.resume("run")
    assert [(each["epoch"], each["status"]) for each in read_rows(Path("run/status.jsonl"))] == [
        (1, "correct"),
        (3, "correct"),
        (2, "correct"),
    ]
    lines = sorted(read_rows(Path("run/outputs.jsonl")), key=lambda each: each["epoch"])
    assert [(each["attempt"], each["tokens"]["input"]) for each in lines] == [(1, 20), (2, 20), (1, 20)]
    sessions = [body["session"] for body, _ in serve.heard]
    assert [sessions.count(each) for each in dict.fromkeys(sessions)] == [2, 2, 2, 2]


@pytest.mark.outside
@pytest.mark.parametrize("agent", ["agent.py:reply", "URL"])
def test_a_journey_runs_on_a_cluster(project, serve, agent):
    distributed = pytest.importorskip("distributed")
    reply = shop()
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **where) as cluster:
        agent = serve(reply) if agent == "URL" else agent
        record, line = ran(SPEC, agent=agent, scheduler=cluster.scheduler_address)
    assert (record["status"], line["turns"]) == ("correct", 2)


@pytest.mark.outside
@pytest.mark.skipif(not os.environ.get("CUJSPEC_LOCAL_JUDGE"), reason="set CUJSPEC_LOCAL_JUDGE")
def test_a_real_model_plays_the_user(project, serve):
    spec = """
    cujspec: 1
    roles: {customer: {model: smol, base_url_env: CUJSPEC_LOCAL_JUDGE, temperature: 0, max_tokens: 200, timeout: 300}}
    tasks:
      - id: t
        prompt: I want a refund.
        user: {role: customer, goal: "Get a refund for your order, whose number is 1001.", max_turns: 3}
        grader: {type: number, expected: 27}
    """
    agent = serve(
        lambda body: "I refunded 27." if "1001" in str(body["messages"]) else "What is your order number?"
    )
    record, line = ran(spec, agent=agent)
    assert record["status"] == "correct"
    assert line["turns"] >= 2


@pytest.mark.slow
def test_the_example_shows_a_double_refund_and_a_slower_agent(tmp_path):
    command = [sys.executable, ROOT / "specs/journey/demo.py", tmp_path]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
    )
    assert done.returncode == 0, done.stderr
    first, second = (
        {each["id"]: each for each in read_rows(tmp_path / run / "status.jsonl")} for run in ("v1", "v2")
    )
    assert [each["status"] for each in first.values()] == ["correct"] * 10
    assert second["kettle"]["parts"] == {"turn 2": True, "steps": False, "state": False, "amount": True}
    compared = done.stdout.partition("$ cujspec compare")[2]
    assert "100.0% → 20.0%" in compared
    assert "is slower" in compared
    assert "FAILED: the gates `state` and `fast` failed" in done.stdout
