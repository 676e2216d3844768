from lock_support import folder, repo  # noqa: F401
