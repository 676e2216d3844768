"""Answer formats: one module a type, with its options, parsing, equality and probes."""
