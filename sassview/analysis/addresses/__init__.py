"""What the code tells of each thread's addresses, without running it."""
