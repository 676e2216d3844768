"""Asking judges, and storing their votes."""
