"""Models, and the panels that they sit on. Only `score`, `run`, `resume`, `compare` and `calibrate` call one."""
