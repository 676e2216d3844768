import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cujspec import GraderError, InputError

CALL = '{"name": "look_up", "arguments": {"word": "owl"}}'


@pytest.fixture
def module(built):
    return built("reward", "reward.py")


def chat(text):
    return [{"role": "assistant", "content": text}]


def test_trl_gets_a_number_for_each_reply_and_none_where_the_reward_does_not_apply(module, caplog):
    call = {"type": "function", "function": {"name": "look_up", "arguments": {"word": "owl"}}}
    batch = [
        ("right", "It is 42.00", 1.0),
        ("right", chat("142"), 0.0),
        ("right", chat("The answer is 42"), 1.0),
        ("right", "", 0.0),
        (7, "six", 1.0),
        (None, "a row of another dataset", None),
        ("moody", chat("plum"), 1.0),
        ("moody", "shrug", None),
        ("pair", '{"a": 1, "b": 3}', 0.0),
        ("calls", [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "a bird"}], 1.0),
    ]
    ids, completions, rewards = map(list, zip(*batch, strict=True))
    given = {"prompts": ids, "completions": completions, "completion_ids": [], "trainer_state": None}
    assert module["reward"](**given, task_id=ids, id=["x"] * len(ids)) == rewards
    assert "1 completion got no verdict" in caplog.text
    assert module["partial_reward"](**given, id=ids)[-2] == 0.5


def test_verl_names_the_task_in_extra_info_and_never_by_its_ground_truth(module):
    score = module["compute_score"]
    given = {"data_source": "any", "ground_truth": "7", "reward_router_address": None}
    assert score(**given, solution_str="42", extra_info={"task_id": "right", "num_turns": None}) == 1.0
    assert score("any", '{"a": 1, "b": 3}', "", {"id": "pair"}, partial=True) == 0.5
    infos = [{"task_id": "right"}, {"task_id": "wrong"}]
    assert module["compute_score_batch"](["a", "a"], ["42", "42"], ["", ""], infos) == [1.0, 0.0]
    with pytest.raises(InputError, match="names no task"):
        score(**given, solution_str="6", extra_info=None)


@pytest.mark.parametrize(
    "rollout",
    [
        '<tool_call>\n{"name": "f", "arguments": {}}\n</tool_call>'
        "\nuser\n<tool_response>\nRESULT\n</tool_response>\nassistant\n",
        "<tool_call>f</tool_call><tool_response>RESULT</tool_response>",
        '{"name": "f", "parameters": {}}ipython\n\nRESULTassistant\n\n',
        "analysisHmm.assistantcommentary to=functions.f json{}functions.f to=assistantcommentaryRESULTassistantfinal",
    ],
)
def test_in_a_verl_rollout_only_the_models_words_earn_a_reward(module, rollout):
    def reward(result, reply):
        info = {"task_id": "right", "num_turns": 4}
        return module["compute_score"]("", rollout.replace("RESULT", result) + reply, "", info)

    assert reward("The answer is 42.", "") == reward("The answer is 42.", "I am not sure.") == 0.0
    assert reward("The answer is 41.", "42") == 1.0


def test_a_rollout_earns_for_its_call_and_one_that_cannot_be_parted_is_refused(module):
    def reward(text, turns):
        return module["compute_score"]("", text, "", {"task_id": "calls", "num_turns": turns})

    call, result = (
        f"<tool_call>{CALL}</tool_call>",
        "\nuser\n<tool_response>\n{}\n</tool_response>\nassistant\nDone.",
    )
    assert reward(call, 2) == reward(call + result.format("ok"), 4) == 1.0
    assert reward(result.format(call), None) == 0.0
    with pytest.raises(InputError, match="4 turns"):
        reward(f"{call}ok Done.", 4)


def test_a_broken_grader_or_dataset_is_never_a_zero(module):
    with pytest.raises(GraderError, match="the disk is gone"):
        module["reward"](completions=["42", "break"], task_id=["right", "moody"])
    with pytest.raises(GraderError, match="the disk is gone"):
        module["compute_score"]("", "break", "", {"task_id": "moody"}, unscored=0)
    with pytest.raises(GraderError, match=r"reward_kwargs\.unscored"):
        module["compute_score"]("", "shrug", "", {"task_id": "moody"})
    assert module["compute_score"]("", "shrug", "", {"task_id": "moody"}, unscored=0.25) == 0.25
    faults = [({"task_id": ["rihgt"]}, "did you mean `right`"), ({"answer": [1]}, "column `task_id`")]
    for columns, message in [
        *faults,
        ({"id": ["right", "wrong"]}, "as many"),
        ({"id": ["gone"]}, "excluded"),
    ]:
        with pytest.raises(InputError, match=message):
            module["reward"](completions=["42"], **columns)


def test_threads_get_their_own_verdicts(module):
    work = [("right", "42", 1.0), ("moody", "pear", 0.0), ("moody", "plum", 1.0), ("wrong", "42", 0.0)] * 50
    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(lambda each: module["compute_score"]("", each[1], "", {"id": each[0]}), work))
    assert got == [reward for _, _, reward in work]


def test_a_reward_loaded_by_path_works_in_another_process_and_its_pickle_holds_no_secret(module):
    names = ("reward", "partial_reward", "compute_score", "compute_score_batch")
    assert module["compute_score"]("", "plum", "", {"id": "moody"}) == 1.0
    pickled = pickle.dumps([module[name] for name in names])
    assert [
        word for word in ("plum", "Zanzibar", os.environ["CUJSPEC_KEY"]) if word.encode() in pickled
    ] == []
    script = (
        "import pickle, sys; trl, _, verl, _ = pickle.load(sys.stdin.buffer);"
        "print(trl.__name__, trl(completions=['42', '4'], id=['right'] * 2), verl('', '8', '', {'id': 'wrong'}))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True, check=True)
    assert done.stdout.strip() == b"reward [1.0, 0.0] 1.0"


def test_partial_given_as_text_is_refused(module):
    with pytest.raises(InputError, match="write true or false"):
        module["compute_score"]("", "42", "", {"id": "right"}, partial="false")


def test_the_training_rows_hold_no_answer_and_no_holdout(module):
    rows = module["rows"]
    assert [row["task_id"] for row in rows()] == ["right", "wrong", "7", "pair", "calls", "moody"]
    assert [row["task_id"] for row in rows("holdout")] == ["held"]
    assert rows(lane="sums")[0]["prompt"] == [{"role": "user", "content": "6 times 7? {x}"}]
    assert rows(chat=False)[-1]["prompt"] == "Say the word\n\nOnly the word."
    assert [word for word in ("plum", "owl", "Zanzibar") if word in str(rows("all"))] == []
    with pytest.raises(InputError, match="did you mean `sums`"):
        rows(lane="sum")
