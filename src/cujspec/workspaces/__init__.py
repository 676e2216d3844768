"""A task's folder of files, and changes to it."""
