"""The names in a run folder."""

FORMAT = 1

CONFIG = "run_config.json"
SUITE = "suite"  # The suite as a bundle. It is the last part of start-up to appear.
LOCK = "spec.cuj.lock"
AGAINST = "against.json"  # The counts of the run given with --against, which may later change or go.
STATUS = "status.jsonl"
OUTPUTS = "outputs.jsonl"
ATTEMPTS = "attempts.jsonl"  # A line before each start of the agent.
NOTES = (
    "notes.jsonl"  # Reviews, reworks, edits of the agent, tokens, and each time that the run reached its end.
)
JUDGE = "judge.jsonl"  # Each vote, each output's result, and each judge's standing.
PAIRS = "pairs.jsonl"  # The votes of `compare --judge`, in the second run.
EVERYTHING = (CONFIG, SUITE, LOCK, AGAINST, STATUS, OUTPUTS, ATTEMPTS, NOTES, JUDGE, PAIRS)

# Suffixes of those names.
UNFINISHED = ".tmp"  # It is being written, and is renamed when it is whole.
REPLACED = ".replaced"  # It is the earlier run's, kept until the new one's input proves readable.
