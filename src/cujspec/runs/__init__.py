"""Runs: where outputs come from, where they are graded, and the folder that keeps the results."""
