"""Numbers in text: digits, words, notations and tolerances."""
