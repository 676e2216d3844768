"""The `math` format, whose class is in format.py. Each numeric worker imports this package, so it is empty."""
