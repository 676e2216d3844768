"""Proof that each grader accepts right answers and rejects wrong ones."""
