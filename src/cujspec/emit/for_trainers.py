"""What the `reward` target calls: verdicts as the numbers that TRL and verl train on."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence

from cujspec.data import Data, as_plain
from cujspec.emit.runtime import Build
from cujspec.errors import InputError
from cujspec.graders.nested import runs_code
from cujspec.graders.output.transcript import as_reply, as_rollout
from cujspec.processes.threads import in_order
from cujspec.spec.checks import task_named
from cujspec.spec.model import Task
from cujspec.verdict import Verdict
from cujspec.wording import count, listing

_ID_COLUMNS = ("task_id", "id")
_log = logging.getLogger("cujspec")


def named(name: str, function: Callable[..., Data], build: Build) -> Callable[..., Data]:
    """A reward that pickles even where its file was loaded by path, as verl loads it. TRL logs its name."""
    reward = functools.partial(function, build)
    vars(reward).update(__name__=name, __doc__=function.__doc__)
    return reward


def training_rows(build: Build, split: str, lane: str | None, *, chat: bool) -> list[dict[str, Data]]:
    """Rows that both trainers read. verl insists on a `ground_truth`, which is left blank."""
    return [
        {
            "task_id": task.id,
            "prompt": _prompt_of(task, chat=chat),
            "data_source": build.suite.name,
            "reward_model": {"style": "rule", "ground_truth": ""},
            "extra_info": {"task_id": task.id, "index": index},
        }
        for index, task in enumerate(build.tasks_to_send(split, lane))
    ]


def _prompt_of(task: Task, *, chat: bool) -> Data:
    if chat:
        return as_plain([*task.preamble, {"role": "user", "content": task.full_prompt}])
    if task.preamble:
        raise InputError(
            f"the task `{task.id}` has messages before its prompt, which plain text would lose: pass chat=True"
        )
    return task.full_prompt


def trl_reward(
    build: Build, /, prompts: Data = None, completions: Sequence[Data] | None = None, **columns: Data
) -> list[float | None]:
    """For TRL. The dataset names each row's task in `task_id`; a row with None there gets None."""
    return _trl_rewards(build, completions, columns, partial=False)


def trl_partial_reward(
    build: Build, /, prompts: Data = None, completions: Sequence[Data] | None = None, **columns: Data
) -> list[float | None]:
    """As `reward`, with partial credit."""
    return _trl_rewards(build, completions, columns, partial=True)


def _trl_rewards(
    build: Build, completions: Sequence[Data] | None, columns: Mapping[str, Data], *, partial: bool
) -> list[float | None]:
    """None is TRL's "does not apply": for a row of another dataset, and for a reply left unscored."""
    column = next((name for name in _ID_COLUMNS if name in columns), None)
    if completions is None or column is None:
        raise InputError(
            "the reward needs `completions`, and a dataset column `task_id` with each row's task; "
            f"it was given: {listing(columns) or 'no columns'}. In TRL, keep remove_unused_columns=False."
        )
    replies = completions if isinstance(completions, str) else list(map(as_reply, completions))
    verdicts = _verdicts(build, columns[column], replies)
    if unscored := sum(verdict is not None and not verdict.scored for verdict in verdicts):
        _log.warning("%s got no verdict, and so no reward", count(unscored, "completion"))
    return [
        _reward(verdict, partial) if verdict is not None and verdict.scored else None for verdict in verdicts
    ]


def verl_score(
    build: Build,
    /,
    data_source: Data,
    solution_str: str,
    ground_truth: Data = None,
    extra_info: Data = None,
    **options: Data,
) -> float:
    """For verl. `extra_info` names the task in `task_id`; the expected answer is the build's."""
    return verl_scores(build, [data_source], [solution_str], [ground_truth], [extra_info], **options)[0]


def verl_scores(
    build: Build,
    /,
    data_sources: Data,
    solution_strs: Sequence[str],
    ground_truths: Data,
    extra_infos: Sequence[Data],
    *,
    partial: Data = False,
    unscored: float | None = None,
    **_: Data,
) -> list[float]:
    """For the `batch` manager of older verl. An unscored reply raises, unless `unscored` says what it earns."""
    if partial not in (True, False):  # The text "false" would turn it on.
        raise InputError(f"reward_kwargs.partial is {partial!r}: write true or false, with no quotes")
    # Never `ground_truth`: an answer such as "7" can be the id of some other task.
    ids = [next((info[name] for name in _ID_COLUMNS if name in (info or ())), None) for info in extra_infos]
    replies = [_rollout(text, info) for text, info in zip(solution_strs, extra_infos, strict=False)]
    rewards = []
    for task_id, verdict in zip(ids, _verdicts(build, ids, replies), strict=True):
        if verdict is None:
            raise InputError("a row names no task: put its id in `extra_info`, as `task_id`")
        if verdict.scored:
            rewards.append(_reward(verdict, partial))
        elif unscored is None:
            raise build.broken(str(task_id), verdict, "to allow that, set reward_kwargs.unscored to a number")
        else:
            rewards.append(float(unscored))
    return rewards


def _rollout(text: str, info: Data) -> Data:
    """verl decodes all the turns of a rollout as one text, with what the tools said in it."""
    turns = (info or {}).get("num_turns")  # It counts the prompt and the reply, so 2 is a single turn.
    if not isinstance(text, str) or (turns is not None and turns <= 2):
        return as_reply(text)
    rollout = as_rollout(text)
    if rollout is None and turns is not None:
        raise InputError(
            f"a rollout has {turns} turns, and nothing in its text parts the model's words from a tool's: "
            "use a chat template that marks a tool's result, as Qwen's does with <tool_response>"
        )
    return rollout or as_reply(text)


def _reward(verdict: Verdict, partial: bool) -> float:
    return float(verdict.score or 0) if partial else float(verdict.status == "correct")


def _verdicts(build: Build, ids: Sequence[Data], replies: Sequence[Data]) -> list[Verdict | None]:
    """The verdict on each reply that has a task. Raises GraderError."""
    if isinstance(ids, str) or isinstance(replies, str) or len(ids) != len(replies):
        raise InputError("the reward takes a list of completions, and a list of as many task ids")
    work = [(str(name), reply) for name, reply in zip(ids, replies, strict=True) if name is not None]
    graders = [task_named(build.suite, name).grader for name in dict(work)]
    if len(work) > 1 and any(grader and runs_code(grader) for grader in graders):
        # Code runs in other processes, so threads help. Errors are raised only after the pool has
        # closed: one inside it would also kill the programs of the trainer's other calls.
        verdicts = iter(list(in_order(lambda each: build.grade(*each), work)))
    else:
        verdicts = (build.grade(*each) for each in work)
    return [None if name is None else build.for_harness(str(name), next(verdicts)) for name in ids]
