"""Running a kernel on the CPU: its arguments, its result, and stepping through it."""
