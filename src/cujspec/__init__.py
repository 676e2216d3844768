"""A compiler for evaluations of models and agents."""
