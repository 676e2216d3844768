"""For tests that use the real Inspect AI, which only ever runs its mock model."""

from importlib.util import find_spec

import pytest

needs_inspect = [
    pytest.mark.outside,
    pytest.mark.skipif(find_spec("inspect_ai") is None, reason="needs the `inspect` extra"),
]
