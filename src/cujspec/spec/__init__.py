"""The front end: YAML and datasets, resolved into a frozen suite and its hash."""
