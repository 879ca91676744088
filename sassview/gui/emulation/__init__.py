"""Running a kernel on the CPU, and stepping through it."""
