"""Trying the answer formats' probes on a grader that has no spec."""
