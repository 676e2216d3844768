"""Pre-registration: the lock, its history in git, and what changed since."""
