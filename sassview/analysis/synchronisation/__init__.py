"""Which warps run which code, and what releases each of their waits."""
