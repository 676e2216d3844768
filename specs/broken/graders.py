"""Graders with faults that real benchmarks have shipped."""


def always_passes(output, task):
    return True


def always_fails(output, task):
    return False


def substring(output, task):
    return task.expected in output


def crashes_on_words(output, task):
    return float(output) == float(task.expected)
