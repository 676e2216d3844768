def grade(output, task):
    return output.strip() == task.expected
