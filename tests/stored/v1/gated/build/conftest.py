# The tests under files/ belong to the tasks' workspaces, not to this build.
collect_ignore = ["files"]
