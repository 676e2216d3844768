"""The names in a run folder."""

from cujspec.spec.snapshot import SNAPSHOT_NAME

FORMAT = 1

CONFIG = "run_config.json"
SUITE = "suite"  # The suite as a bundle. It is the last part of start-up to appear.
SNAPSHOT = f"{SUITE}/{SNAPSHOT_NAME}"
LOCK = "spec.cuj.lock"
AGAINST = "against.json"  # The counts of the run given with --against, which may later change or go.
STATUS = "status.jsonl"
OUTPUTS = "outputs.jsonl"
ATTEMPTS = "attempts.jsonl"  # A line before each start of the agent.
NOTES = "notes.jsonl"  # Reviews, reworks, repairs, edits of the agent, tokens, history, and each finish.
JUDGE = "judge.jsonl"  # Each vote, each output's result, and each judge's standing.
PAIRS = "pairs.jsonl"  # The votes of `compare --judge`, in the second run.
CHAIN = "chain.jsonl"  # The digest of each write to the others, but for PAIRS, which decides no gate.
SUPERSEDED = "superseded.jsonl"  # The records of an earlier engine. Nothing reads them.
EVERYTHING = (CONFIG, SUITE, LOCK, AGAINST, STATUS, OUTPUTS, ATTEMPTS, NOTES, JUDGE, PAIRS, CHAIN, SUPERSEDED)

# What `label` writes. It is outside the chain, and outlasts --overwrite.
LABELS = "labels.jsonl"
SAMPLES = "samples.jsonl"  # The seed and each size of the sample.
READINGS = "readings.jsonl"  # The votes of `label --reader`.

# Suffixes of those names.
UNFINISHED = ".tmp"  # It is being written, and is renamed when it is whole.
REPLACED = ".replaced"  # It is the earlier run's, kept until the new one's input proves readable.
