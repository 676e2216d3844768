"""What a reply commits to. Nothing here sees the expected answer."""

# Locks and runs record it. Raise it whenever a reply may be read as another answer than before.
VERSION = "3"
