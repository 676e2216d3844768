"""Graders that read or run code."""
