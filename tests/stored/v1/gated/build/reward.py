"""Reward functions for TRL and verl, built by cujspec. Do not edit it: change the spec, and compile again.

    GRPOTrainer(..., reward_funcs=reward, train_dataset=Dataset.from_list(rows()))     # TRL
    custom_reward_function.path=reward.py                                              # verl

A right reply earns 1 and a wrong one 0. A grader that breaks raises cujspec.GraderError.
"""

from pathlib import Path

from cujspec import open_build
from cujspec.emit.for_trainers import named, training_rows, trl_partial_reward, trl_reward, verl_score, verl_scores

NAME = 'gated'
HASH = 'a3fc145a2b81c21fb201e849865a8ea830e5bd644426db8b681da9799991b078'

BUILD = open_build(Path(__file__).parent, HASH)


def rows(split="dev", lane=None, *, chat=True):
    """The training set, with no answers. Sealed tasks are never in it."""
    return training_rows(BUILD, split, lane, chat=chat)


# For TRL: (prompts, completions, **columns). The dataset names each row's task in `task_id`.
reward = named("reward", trl_reward, BUILD)
partial_reward = named("partial_reward", trl_partial_reward, BUILD)

# For verl: (data_source, solution_str, ground_truth, extra_info), with `task_id` in `extra_info`.
compute_score = named("compute_score", verl_score, BUILD)
compute_score_batch = named("compute_score_batch", verl_scores, BUILD)
