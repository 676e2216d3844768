"""Files that cujspec writes for users: builds, and the starter spec."""
