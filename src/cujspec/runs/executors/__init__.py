"""Where outputs are made and graded: this process, worker processes or a cluster."""
