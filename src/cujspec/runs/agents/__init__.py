"""The kinds of agent that can answer a run's tasks."""
