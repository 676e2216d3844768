"""Word lists that are written as running text."""


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def spelling_table(listed: str, separator: str = ",") -> dict[str, str]:
    """Groups of spellings, as a table from each to the first of its group."""
    return {word: group.split()[0] for group in listed.split(separator) for word in group.split()}
