"""How each behaviour of a server ends, for a judge and for `run --model`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import read_rows, write

import cujspec
from cujspec.judge.models import connect
from cujspec.processes.program import Interrupted
from cujspec.spec.judges import Model

SOON = {"Retry-After": "0.01"}
KEY = "sk-not-a-real-key-0123456789"


def behaviours(server):
    passing = "1 " + server.says("pass")
    return {
        "429": lambda: (429, SOON, {"error": "slow down"}),
        "500": lambda: (500, SOON, {"error": "oops"}),
        "400": lambda: (400, {}, {"error": "too long"}),
        "hang": lambda: server.release.wait() and passing,
        "error in a 200": lambda: {"error": {"message": "upstream"}},
        "no choices": lambda: {"choices": []},
        "no message": lambda: {"choices": [{"text": passing, "finish_reason": "stop"}]},
        "null content": lambda: server.completion(None),
        "cut off": lambda: server.completion(passing, "length"),
        "refusal": lambda: server.completion(None, refusal="I can't help with that."),
    }


@pytest.mark.parametrize(
    ("behaviour", "status", "calls", "kept"),
    [
        ("429", "error", 2, ""),
        ("500", "error", 2, ""),
        ("400", "error", 1, ""),
        ("hang", "error", 1, ""),
        ("error in a 200", "error", 1, ""),
        ("no choices", "unscored", 1, ""),
        ("null content", "unscored", 1, ""),
        ("cut off", "unscored", 1, '1 {"reason": "It is a pass.", "verdict": "pass"}'),
        ("refusal", "unscored", 1, "I can't help with that."),
    ],
)
def test_a_judges_server(project, server, behaviour, status, calls, kept):
    project.spec(1, model={"timeout": 1} if behaviour == "hang" else {"retries": 1})
    server.on("odd", behaviours(server)[behaviour])
    summary = project.score("1, odd, please")
    result, errored = project.results()["t1"], status == "error"
    (failure,) = result["panel"]["failures"]
    assert (result["status"], failure["reply"]) == (status, kept)
    assert failure["reason"] == ("error" if errored else "grader_failed")
    assert server.outputs().count("1, odd, please") == calls
    assert (summary.accuracy, summary.exit_status) == (1, 3 if errored else 0)

    server.script, server.requests = server.fair, []
    assert cujspec.resume(project.run).judges["polite"].counts.passed == errored == len(server.requests)


@pytest.mark.parametrize(
    ("behaviour", "status", "reason"),
    [
        ("429", "error", None),
        ("500", "error", None),
        ("hang", "error", None),
        ("no choices", "error", None),
        ("no message", "error", None),
        ("null content", "incorrect", "no_response"),
        ("cut off", "incorrect", "limit_exceeded"),
        ("refusal", "incorrect", "refusal"),
    ],
)
def test_an_evaluated_models_server(project, server, behaviour, status, reason):
    project.spec(1, task={"judges": None}, agent={"timeout": 1 if behaviour == "hang" else 60})
    server.script = lambda _: behaviours(server)[behaviour]()
    cujspec.run(project.path, project.run, model="r")
    (record,) = read_rows(project.run / "status.jsonl")
    assert (record["status"], record["reason"]) == (status, reason)
    server.script = lambda _: "1"
    assert cujspec.resume(project.run).floor.correct == (status == "error")


def test_a_model_is_sent_the_prompt_and_its_settings(project, server):
    settings = {"system": "Be brief.", "temperature": 0.5, "max_tokens": 9, "params": {"top_p": 0.9}}
    project.spec(2, model=settings)
    server.script = lambda seen: server.fair(seen) if "output" in seen else "1 please"
    summary = cujspec.run(project.path, project.run, model="r", jobs=1, notify=project.notes.append)
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say 1."}]
    sent = {"model": "m", "messages": messages, "temperature": 0.5, "max_tokens": 9, "top_p": 0.9}
    assert server.requests[0]["body"] == sent
    assert "model m: 2 calls to make" in project.notes
    assert (summary.accuracy, summary.judges["polite"].pass_rate) == (0.5, 1)
    assert cujspec.summarize_run(project.run).as_data()["tokens"] == {"input": 20, "output": 4}


def test_a_models_tool_calls_are_graded(project, server):
    expected = [{"name": "say", "arguments": {"n": 1}}]
    project.spec(1, task={"judges": None, "grader": "tool_calls", "expected": expected})
    call = {"id": "c", "type": "function", "function": {"name": "say", "arguments": '{"n": 1}'}}
    server.script = lambda _: server.completion(None, "tool_calls", tool_calls=[call])
    assert cujspec.run(project.path, project.run, model="r").accuracy == 1


def client_of(server, **options):
    return connect(Model(model="m", base_url=server.url, **options), Path(), frozenset())


def test_retry_after_is_honoured(server, monkeypatch):
    replies, pauses = iter([(429, {"Retry-After": "7"}, {}), "Hello."]), []
    server.script = lambda _: next(replies)
    monkeypatch.setattr("time.sleep", pauses.append)
    assert client_of(server).ask("Hi \ud800.").text == "Hello."
    assert sum(pauses) == pytest.approx(7, abs=1)


def test_closing_ends_a_call_that_hangs(server):
    client, arrived = client_of(server), threading.Event()
    server.script = lambda _: arrived.set() or (server.release.wait() and "")
    with ThreadPoolExecutor() as pool:
        call = pool.submit(client.ask, "Hi.")
        arrived.wait()
        client.close()
        assert isinstance(call.exception(), Interrupted)


def test_concurrency_is_limited(project, server):
    project.spec(4, model={"concurrency": 2})
    pair, inside, most = threading.Barrier(2, timeout=20), [], []

    def script(seen):
        inside.append(1)
        pair.wait()
        most.append(len(inside))
        inside.pop()
        return server.fair(seen)

    server.script = script
    assert project.score("1", "2", "3", "4", jobs=8).judges["polite"].counts.failed == 4
    assert max(most) == 2


def test_a_server_that_is_down_is_not_asked_for_every_output(project, server):
    project.spec(12, model={"concurrency": 1})
    server.on("odd", behaviours(server)["500"])
    outputs = [f"{n} odd" if n < 7 else f"{n} please" for n in range(1, 13)]
    assert project.score(*outputs).judges["polite"].counts.error == 12
    assert len(server.requests) == 2 + 5
    assert cujspec.resume(project.run).judges["polite"].counts.passed == 6  # The untried go first.


def test_a_key_goes_only_to_its_server(project, server, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    project.spec(1, model={"api_key_env": "JUDGE_KEY"})
    agent = write(project.folder / "agent.py", "import os; print(os.environ.get('JUDGE_KEY'), 'odd', 1)")
    server.on("odd", lambda: (401, {}, {"error": f"{KEY} has expired"}))
    cujspec.run(project.path, project.run, agent=f"python -S {agent.as_posix()}")
    assert {each["headers"]["Authorization"] for each in server.requests} == {f"Bearer {KEY}"}
    assert "None odd 1" in server.outputs()
    assert "[key] has expired" in project.stored()
    assert KEY not in project.stored()


def test_ambient_credentials_are_not_sent(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Gateway-Key: {KEY}")
    server.script = lambda _: "Hello."
    client_of(server).ask("Hi.")
    assert KEY not in str(server.requests[0]["headers"])
