"""What the code tells of each thread's addresses, without running it.

Parameters, block indices and loop counters stand for an unknown part that is the same in a whole warp, and
whose low zero bits are tracked.
"""
