"""Tables of maths answers."""


def rows(table):
    """Each row is an expected answer and then replies, parted by `¦`. It may carry on in an indented line."""
    lines = table.strip().replace("\n    ¦", "¦").splitlines()
    return [[cell.strip().replace("↵", "\n") for cell in line.split("¦")] for line in lines]
