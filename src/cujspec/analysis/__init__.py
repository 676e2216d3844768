"""Metrics, gates and findings: pure functions of a suite and what its run counted."""
