"""Graders. `base` is the contract, and `registry` lists the types."""
