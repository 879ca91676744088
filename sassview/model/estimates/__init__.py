"""What follows from the code and from a scenario: cycles, and the costs of memory accesses."""
